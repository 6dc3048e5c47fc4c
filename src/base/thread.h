/* Threads that leave their host alone. */
#pragma once

#include <pthread.h>

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The thread takes none of the host's signals, and reads and writes numbers in the C locale. */
bool thread_start(pthread_t *thread, void (*run)(void *argument), void *argument, Error *error);

/* The cores that this process may run on, which a batch system may limit. */
int thread_core_count(void);

#ifdef __cplusplus
}
#endif
