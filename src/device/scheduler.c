#include "device/scheduler.h"

#include "base/memory.h"

static Rect reach(const TilePlan *plan, const TileGrid *grid, int index) {
    return rect_grow(tile_grid_rect(grid, index), plan->halo);
}

bool tile_plan_patch_needs(const TilePlan *plan, int patch, int tile) {
    const Rect shared =
        rect_intersect(reach(plan, &plan->patches, patch), tile_grid_rect(&plan->tiles, tile));
    return !plan->overlap || shared.width > 0;
}

bool scheduler_create(Scheduler *scheduler, const TilePlan *plan, Error *error) {
    const size_t patches = (size_t)tile_grid_count(&plan->patches);
    int *tables = memory_zeroed(2 * patches, sizeof *tables, error);
    if (!tables) {
        return false;
    }
    *scheduler = (Scheduler){.plan = *plan,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .patch_ready = PTHREAD_COND_INITIALIZER,
                             .missing_tiles = tables,
                             .ready = tables + patches};
    return true;
}

void scheduler_destroy(Scheduler *scheduler) {
    free(scheduler->missing_tiles);
    *scheduler = (Scheduler){0};
}

static void release_patch(Scheduler *scheduler, int patch) {
    scheduler->ready[scheduler->patches_ready++] = patch;
    pthread_cond_broadcast(&scheduler->patch_ready);
}

static void release_all_patches(Scheduler *scheduler) {
    for (int patch = 0; patch < scheduler->patch_count; patch++) {
        release_patch(scheduler, patch);
    }
}

static void release_patches_near(Scheduler *scheduler, int tile) {
    const TilePlan *plan = &scheduler->plan;
    const TileRange patches = tile_grid_touching(&plan->patches, reach(plan, &plan->tiles, tile));
    for (int i = 0; i < patches.count; i++) {
        const int patch = tile_range_at(patches, i);
        if (--scheduler->missing_tiles[patch] == 0) {
            release_patch(scheduler, patch);
        }
    }
}

void scheduler_start_pass(Scheduler *scheduler, bool trace, bool finish) {
    const TilePlan *plan = &scheduler->plan;
    scheduler->tile_count = trace ? tile_grid_count(&plan->tiles) : 0;
    scheduler->patch_count = finish ? tile_grid_count(&plan->patches) : 0;
    scheduler->tiles_taken = scheduler->tiles_done = 0;
    scheduler->patches_ready = scheduler->patches_taken = 0;
    for (int patch = 0; patch < scheduler->patch_count; patch++) {
        scheduler->missing_tiles[patch] =
            tile_grid_touching(&plan->tiles, reach(plan, &plan->patches, patch)).count;
        if (!trace || (plan->overlap && scheduler->missing_tiles[patch] == 0)) {
            release_patch(scheduler, patch);
        }
    }
}

bool scheduler_take_tile(Scheduler *scheduler, int *tile) {
    pthread_mutex_lock(&scheduler->lock);
    const bool found = scheduler->tiles_taken < scheduler->tile_count;
    if (found) {
        *tile = scheduler->tiles_taken++;
    }
    pthread_mutex_unlock(&scheduler->lock);
    return found;
}

void scheduler_tile_done(Scheduler *scheduler, int tile) {
    if (scheduler->patch_count == 0) {
        return;
    }
    pthread_mutex_lock(&scheduler->lock);
    if (scheduler->plan.overlap) {
        release_patches_near(scheduler, tile);
    } else if (++scheduler->tiles_done == scheduler->tile_count) {
        release_all_patches(scheduler);
    }
    pthread_mutex_unlock(&scheduler->lock);
}

static bool take_patch(Scheduler *scheduler, bool wait, int *patch) {
    pthread_mutex_lock(&scheduler->lock);
    while (wait && scheduler->patches_taken == scheduler->patches_ready &&
           scheduler->patches_ready < scheduler->patch_count) {
        pthread_cond_wait(&scheduler->patch_ready, &scheduler->lock);
    }
    const bool found = scheduler->patches_taken < scheduler->patches_ready;
    if (found) {
        *patch = scheduler->ready[scheduler->patches_taken++];
    }
    pthread_mutex_unlock(&scheduler->lock);
    return found;
}

bool scheduler_take_patch(Scheduler *scheduler, int *patch) {
    return take_patch(scheduler, false, patch);
}

bool scheduler_await_patch(Scheduler *scheduler, int *patch) {
    return take_patch(scheduler, true, patch);
}

bool scheduler_is_empty(Scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    const bool empty = scheduler->tiles_taken == scheduler->tile_count &&
                       scheduler->patches_taken == scheduler->patch_count;
    pthread_mutex_unlock(&scheduler->lock);
    return empty;
}
