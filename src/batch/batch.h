/* Many scenes, each rendered into a folder of its own. docs/batch.md has the rules.
 *
 *     ledger <-> supervisor <-> worker          on rank 0
 *            <-> supervisor <-> worker          on each other rank
 *
 * The ledger lists the scenes, hands them out and keeps the report. A worker is a child process
 * that renders them on a conveyor. It alone reads scenes or touches the device, so its supervisor
 * outlives whatever a scene does to it. */
#pragma once

#include "batch/packet.h"
#include "batch/recipe.h"

typedef struct Shard {
    size_t index, count;
} Shard;

typedef struct BatchOptions {
    JobOptions job;
    char *const *words; /* The command line, which a worker reads again. */
    char *const *inputs;
    int input_count;
    const char *out;
    bool overwrite;
    Shard shard;
    double timeout;
    double memory_limit_gib; /* 0 for the default. */
} BatchOptions;

/* The processes that share a batch. One alone needs no functions. */
typedef struct BatchPeers {
    int rank, ranks;
    MachineShare share;
    void (*send)(int rank, const Packet *packet);
    bool (*receive)(int *rank, Packet *packet); /* False at once if none has come. */
} BatchPeers;

/* Fails with STATUS_BAD_INPUT if any scene did, and then sets `has_run_through`, as a success does.
 */
bool batch_run(const BatchOptions *options, const Recipe *recipe, const BatchPeers *peers,
               bool *has_run_through, Error *error);
