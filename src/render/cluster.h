/* The processes that share a frame. Rank 0 leads: it plans the passes and owns the files. */
#pragma once

#include <stddef.h>

#include "kernel/film/film_types.h"

/* Every rank makes the same calls in the same order. A call that fails ends the whole job. A
 * cluster of one needs no functions. */
typedef struct Cluster {
    int rank, size;
    void (*sum)(int64_t *values, int count, bool is_leader);
    void (*broadcast)(void *bytes, int size);
} Cluster;

extern const Cluster cluster_of_one;

/* The leader gets the sums over all ranks. The others keep their own values. */
uint64_t cluster_total(const Cluster *cluster, uint64_t value);
void cluster_sum_film(const Cluster *cluster, const Film *film);

/* A few bytes, from the leader to all. */
void cluster_broadcast(const Cluster *cluster, void *bytes, size_t size);

/* Returns on the leader once every rank has called it. */
void cluster_wait(const Cluster *cluster);
