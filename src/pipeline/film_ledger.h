/* What a frame shares with other ranks and with its checkpoint: the sum of every rank's film, in
 * rank 0's memory and on disk. A lone frame with no checkpoint needs neither, and then these calls
 * do nothing. Every rank makes the same calls in the same order. */
#pragma once

#include "pipeline/frame_task.h"

/* Rank 0 gets the sum over all ranks, once each has called. The others keep their own value. */
uint64_t ranks_total(const TesseraCluster *cluster, uint64_t value);

/* From rank 0 to all. */
void ranks_broadcast(const TesseraCluster *cluster, void *bytes, size_t size);

/* Empty when zeroed. */
typedef struct FilmLedger {
    Checkpoint sum;
    CheckpointLock lock;
    uint64_t resumed_discards;
    double next_save; /* On the clock; INFINITY with no checkpoint. */
} FilmLedger;

/* Reads any checkpoint, and takes every rank's spp, units and `plan` from it. It comes before the
 * frame begins on the device. `ledger` needs `film_ledger_close` whatever the result. */
bool film_ledger_open(FilmLedger *ledger, FrameTask *task, SamplePlan plan, Error *error);

/* If the ranks hold new samples, sums their films and saves the checkpoint. A save that fails is
 * noted in the task and is no error, since the picture can still be had. */
bool film_ledger_update(FilmLedger *ledger, FrameTask *task, Error *error);

/* Puts the sum on rank 0's device and empties the other ranks' films, unless the sum is empty. */
bool film_ledger_upload(const FilmLedger *ledger, FrameTask *task, Error *error);

void film_ledger_close(FilmLedger *ledger);
