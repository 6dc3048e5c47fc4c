/* The host's side of `--launch device`: it hands a parent kernel a batch of tiles, and watches
 * them end. */
#pragma once

#include "parent_kernel.cuh"
#include "tracer.cuh"

/* Starts zeroed. */
typedef struct ParentLauncher {
    ParentKernel kernel;
    ParentReport *report;
    ChildLaunch *device_children;

    ChildLaunch children[PARENT_MAX_CHILDREN];
    int child_tiles[PARENT_MAX_CHILDREN];
    int child_count, children_seen;

    int tile; /* One whose samples spill over into the next batch, or NO_TILE. */
    uint32_t samples_done;
    uint64_t origin, tile_start; /* By the GPU's clock. */
} ParentLauncher;

void parent_launcher_take_memory(ParentLauncher *launcher, Arena *arena);
bool parent_launcher_prepare(ParentLauncher *launcher, Error *error);
void parent_launcher_destroy(ParentLauncher *launcher);

void parent_launcher_start_pass(ParentLauncher *launcher);

/* Reports the tiles that have ended to the scheduler, and launches the next batch when it is due.
 * Never waits. `busy` is set while any tile is left. */
bool parent_launcher_step(ParentLauncher *launcher, const Tracer *tracer, FrameState *frame,
                          const Pass *pass, bool *busy, Error *error);
