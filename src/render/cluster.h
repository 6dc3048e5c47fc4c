/* The processes that share a frame. Rank 0 leads: it plans the passes and owns the files. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Every rank makes the same calls in the same order. A call that fails ends the whole job. */
typedef struct Cluster {
    int rank, size;
    void (*sum_to_leader)(int64_t *values, size_t count); /* In place; others' are unchanged. */
    void (*broadcast)(void *bytes, size_t size);          /* From the leader. */
} Cluster;
