/* The account of a batch: which scenes are left, what became of the others, and what the user is
 * told. Only rank 0 keeps one. */
#pragma once

#include "batch/batch.h"
#include "batch/inputs.h"
#include "client/progress.h"

typedef struct Ledger {
    const BatchOptions *options;
    SceneList list;
    ARRAY(const ListedScene *) pending, finished_before;
    size_t handed_out;
    size_t returned; /* Of those. */
    size_t done, failed, blank, warned;

    ProgressBar progress;
    char label[64];
    double next_log_line, next_sheet;
} Ledger;

/* Lists the shard's scenes, and finds those that an earlier run finished. If that had other
 * options, it refuses before anything is written. `ledger` needs freeing whatever the result. */
bool ledger_open(Ledger *ledger, const BatchOptions *options, const Recipe *recipe, Error *error);
void ledger_free(Ledger *ledger);

/* PACKET_SCENE or PACKET_NO_MORE. */
void ledger_take(Ledger *ledger, Packet *answer);

bool ledger_record(Ledger *ledger, const char *report_line, Error *error);

/* Shows the progress, and now and then writes the contact sheet. Cheap to call often. */
bool ledger_attend(Ledger *ledger, Error *error);

/* Settles the report, and writes the contact sheet. */
bool ledger_settle(Ledger *ledger, Error *error);
