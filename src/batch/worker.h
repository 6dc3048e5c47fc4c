/* The child process that renders a batch's scenes. It is the same program with the same arguments,
 * under another name, and talks to its supervisor on the socket that is its standard input. */
#pragma once

#include "batch/batch.h"

#define BATCH_WORKER_NAME "tessera-worker"

bool batch_is_worker(void);

/* The supervisor gets any message, so `error` has none. The process must end soon after. */
bool batch_work(const BatchOptions *options, Error *error);
