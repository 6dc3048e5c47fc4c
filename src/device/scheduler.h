/* Hands out the work of one pass, on either device.
 *
 * Tiles are traced. Patches are finished: filtered, developed and copied out. They are two grids
 * over the same pixels, so that the FFT has one size whatever the tiles are. A patch is handed out
 * once every tile within its halo is done. Any thread may make any call between start and end. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "device/tile_grid.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TilePlan {
    TileGrid tiles;   /* Over the part of the film that is traced. */
    TileGrid patches; /* Over the crop. */
    int halo;
    bool overlap; /* Without it, every patch waits for every tile. */
} TilePlan;

bool tile_plan_patch_needs(const TilePlan *plan, int patch, int tile);

typedef struct Scheduler {
    TilePlan plan;
    pthread_mutex_t lock;
    pthread_cond_t patch_ready;
    int tile_count, tiles_taken, tiles_done;
    int patch_count, patches_ready, patches_taken;
    int *missing_tiles; /* For each patch. */
    int *ready;         /* Patches, in the order that they became ready. */
} Scheduler;

bool scheduler_create(Scheduler *scheduler, const TilePlan *plan, Error *error);

/* Harmless on a zeroed scheduler. */
void scheduler_destroy(Scheduler *scheduler);

void scheduler_start_pass(Scheduler *scheduler, bool trace, bool finish);

/* False once every tile has been taken. */
bool scheduler_take_tile(Scheduler *scheduler, int *tile);

/* Says that the tile's patches may go ahead: it is traced, or they can be made to wait for it. */
void scheduler_tile_done(Scheduler *scheduler, int tile);

/* False if no patch is ready now. */
bool scheduler_take_patch(Scheduler *scheduler, int *patch);

/* Sleeps until a patch is ready. False once every patch has been taken. */
bool scheduler_await_patch(Scheduler *scheduler, int *patch);

/* Whether every tile and every patch has been taken. */
bool scheduler_is_empty(Scheduler *scheduler);

#ifdef __cplusplus
}
#endif
