/* Fork-join loops on a pool of workers.
 *
 * A loop runs on the pool that its thread has entered, as in a TBB arena, and alone if there is
 * none. Loops may nest, and many threads may share a pool. OpenMP would not do: its runtime
 * belongs to the host process, and hangs after `fork`. */
#pragma once

#include <stddef.h>

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Workers Workers;

/* `width` counts the thread that calls a loop, so 1 starts none. */
Workers *workers_create(int width, Error *error);

/* Accepts NULL. No loop may be running on it. */
void workers_destroy(Workers *workers);

/* The calling thread's loops run on `workers`, which may be NULL. Returns the pool before it. */
Workers *workers_enter(Workers *workers);

/* How many threads a loop of the calling thread can have. */
int parallel_width(void);

/* Calls `body` for each index below `count`, starting them in order, and returns when all have. */
void parallel_for(size_t count, void (*body)(void *context, size_t index), void *context);

/* The same in runs of `grain`, for indices that are too cheap to hand out one by one. */
void parallel_ranges(size_t count, size_t grain,
                     void (*body)(void *context, size_t first, size_t end), void *context);

/* For a body that can fail. The error is that of the lowest index, whatever the timing; higher
 * ones may be left out. */
bool parallel_try(size_t count, bool (*body)(void *context, size_t index, Error *error),
                  void *context, Error *error);

#ifdef __cplusplus
}
#endif
