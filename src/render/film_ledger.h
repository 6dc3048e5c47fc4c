/* The sum of every rank's film, in the leader's memory, and its copy in the checkpoint file. A lone
 * process with no checkpoint needs neither, and then these calls do nothing. */
#pragma once

#include "film/checkpoint.h"
#include "render/render.h"

/* Empty when zeroed. */
typedef struct FilmLedger {
    Checkpoint sum;
    uint64_t resumed_discards;
    double next_save; /* On the clock; INFINITY with no checkpoint. */
} FilmLedger;

/* Reads any checkpoint, and sets every rank's spp and depth scale from it. It comes before the back
 * end begins the frame. `ledger` needs `old_ledger_close` whatever the result. */
bool old_ledger_open(FilmLedger *ledger, Render *render, Error *error);

/* If the ranks hold new samples, sums their films and saves the checkpoint. */
bool old_ledger_update(FilmLedger *ledger, const Render *render, Error *error);

/* Replaces the film on the leader's device by the sum, unless that is empty. */
bool old_ledger_upload(const FilmLedger *ledger, const Render *render, Error *error);

void old_ledger_close(FilmLedger *ledger);
