/* The trace kernel: a wavefront inside each block.
 *
 * A block owns a pool of several paths for each thread, and takes them round by round through
 * sorting, shading and tracing. Each stage works from lists, so lanes are full and materials are
 * grouped; yet a tile is one launch, with no queue between blocks and no loop on the host.
 *
 * The barriers are there for the instruction cache. Shading is larger than it is, so warps that
 * shade at different times each miss all the way through, while warps in step share their misses.
 */
#pragma once

#include "trace_rays.cuh"

/* Crossing a pane is a kind of shading, and takes the group that models leave nearly empty. */
INLINE uint32_t pool_list_for(Features features, Pool pool, uint32_t slot) {
    const uint32_t next = pool.next[slot];
    const uint32_t shadow = pool.shadow[slot];
    if (features & FEATURES_CROSSING && shadow == SHADOW_AT_CROSSING) {
        return LIST_CROSSINGS;
    }
    return shadow == SHADOW_UNDER_WAY || next >= NEXT_RAY ? (uint32_t)NO_LIST
                                                          : min(next, (uint32_t)LIST_ENDED);
}

/* Lists the slots whose rays are all back. True if any that this thread looked at has a path. */
INLINE bool pool_sort(Features features, Pool pool) {
    bool occupied = false;
    for (uint32_t slot = threadIdx.x; slot < pool.size; slot += blockDim.x) {
        pool_append(pool, pool_list_for(features, pool, slot), slot);
        occupied |= pool.next[slot] != NEXT_NOTHING;
    }
    return occupied;
}

/* The rays that a slot has to have traced. */
typedef struct NewRays {
    uint32_t onward_list;
    bool shadow;
} NewRays;

/* Returns the list for its ray. */
INLINE uint32_t pool_await_ray(Features features, const SceneView *scene, Pool pool, uint32_t slot,
                               const Path *path) {
    const bool in_fog = path_may_scatter_in_flight(features, scene, path);
    pool.next[slot] = in_fog ? NEXT_RAY_IN_FOG : NEXT_RAY;
    return (uint32_t)LIST_RAYS + path_ray_kind(path);
}

INLINE NewRays pool_shade_slot(Features features, const PathContext *context, Pool pool,
                               uint32_t slot) {
    const Hit hit = pool_load_hit(features, pool, slot);
    Path path = pool_load_path(features, context->scene, pool, slot);
    Shadow shadow;
    const PathRays rays = path_advance(features, context, &path, hit, &pool.walks[slot], &shadow);
    pool_store_path(pool, slot, path);
    if (rays.shadow) {
        pool_store_shadow(pool, slot, shadow);
    }
    pool.shadow[slot] = rays.shadow ? SHADOW_UNDER_WAY : SHADOW_NONE;
    if (!rays.onward) {
        pool.next[slot] = NEXT_FINISH;
        return {NO_LIST, rays.shadow};
    }
    return {pool_await_ray(features, context->scene, pool, slot, &path), rays.shadow};
}

INLINE NewRays pool_cross(Features features, const SceneView *scene, Pool pool, uint32_t slot) {
    const Shadow before = {pool.rays[slot].shadow,
                           rows_load<ROWS_PAST_L1>(&pool.states[slot].light)};
    const Shadow shadow = shadow_cross(features, scene, before, pool.extras[slot].crossing,
                                       pool_time(features, pool, slot));
    const bool goes_on = !rgb_is_black(shadow.light.radiance);
    pool_store_shadow(pool, slot, shadow);
    pool.shadow[slot] = goes_on ? SHADOW_UNDER_WAY : SHADOW_NONE;
    return {NO_LIST, goes_on};
}

/* Finishes the slot's path, if it has one, and begins the launch's sample `number` there. */
INLINE NewRays pool_regenerate(Features features, const TraceLaunch *launch, Pool pool,
                               uint32_t slot, uint32_t number) {
    const uint32_t next = pool.next[slot];
    if (next != NEXT_BEGIN) {
        const PathContext context = launch_context(launch);
        Path path = pool_load_path(features, context.scene, pool, slot);
        if (next == NEXT_ESCAPE) {
            path_escape(features, &context, &path);
        }
        path_finish(features, &context, &path);
    }
    pool.shadow[slot] = SHADOW_NONE;
    if (number >= launch->work.sample_total) {
        pool.next[slot] = NEXT_NOTHING;
        return {NO_LIST, false};
    }
    const Path fresh = launch_begin_path(features, launch, number);
    pool_store_path(pool, slot, fresh);
    if (features & FEATURE_MOTION) {
        pool.extras[slot].time = path_time(features, &launch->settings, &fresh);
    }
    return {pool_await_ray(features, &launch->scene, pool, slot, &fresh), false};
}

/* The whole warp calls this; `slot` is NO_INDEX in lanes that have none. */
INLINE NewRays warp_regenerate(Features features, const TraceLaunch *launch, Pool pool,
                               uint32_t slot) {
    const bool regenerates = slot != NO_INDEX;
    const uint32_t lanes = __ballot_sync(ALL_LANES, regenerates);
    const uint32_t first = warp_claim(launch->next_sample, bits_count(lanes));
    if (warp_lane() == 0 && first + bits_count(lanes) >= launch->work.sample_total) {
        atomicOr(&pool.counters->draining, 1);
    }
    return regenerates ? pool_regenerate(features, launch, pool, slot, first + warp_rank(lanes))
                       : NewRays{NO_LIST, false};
}

/* The lists of hits read as one, the costliest group first. */
INLINE uint32_t pool_hit_slot(Pool pool, uint32_t place) {
    uint32_t group = MATERIAL_GROUPS - 1;
    for (; place >= pool.counters->lengths[group]; group--) {
        place -= pool.counters->lengths[group];
    }
    return pool_listed_slot(pool, group, place);
}

/* Warps take a batch at a time. Regeneration is quick and comes last, so that all end together. */
INLINE void pool_shade(Features features, const TraceLaunch *launch, Pool pool) {
    static_assert(MATERIAL_GROUPS == 3);
    const PathContext context = launch_context(launch);
    const uint32_t *lengths = pool.counters->lengths;
    const uint32_t hits_end = lengths[0] + lengths[1] + lengths[2];
    const uint32_t ended_start = (hits_end + WARP - 1) / WARP * WARP;
    const uint32_t ended_end = ended_start + lengths[LIST_ENDED];
    for (uint32_t first; (first = warp_claim(&pool.counters->next_batch, WARP)) < ended_end;) {
        const uint32_t place = first + warp_lane();
        uint32_t slot = NO_INDEX;
        NewRays rays = {NO_LIST, false};
        if (first >= ended_start) {
            slot = place < ended_end ? pool_listed_slot(pool, LIST_ENDED, place - ended_start)
                                     : NO_INDEX;
            rays = warp_regenerate(features, launch, pool, slot);
        } else if (place < hits_end) {
            slot = pool_hit_slot(pool, place);
            rays = features & FEATURES_CROSSING && pool.shadow[slot] == SHADOW_AT_CROSSING
                       ? pool_cross(features, context.scene, pool, slot)
                       : pool_shade_slot(features, &context, pool, slot);
        }
        pool_append(pool, rays.onward_list, slot);
        pool_append(pool, rays.shadow ? (uint32_t)LIST_RAYS + RAY_SHADOW : (uint32_t)NO_LIST, slot);
    }
}

INLINE void pool_clear_lists(Pool pool, uint32_t first, uint32_t end, uint32_t *cursor) {
    if (threadIdx.x >= first && threadIdx.x < end) {
        pool.counters->lengths[threadIdx.x] = 0;
    } else if (threadIdx.x == end) {
        *cursor = 0;
    }
}

INLINE void trace_rounds(Features features, const TraceLaunch *launch) {
    const Pool pool = pool_of_block(launch);
    for (uint32_t slot = threadIdx.x; slot < pool.size; slot += blockDim.x) {
        pool.next[slot] = NEXT_BEGIN;
        pool.shadow[slot] = SHADOW_NONE;
    }
    if (threadIdx.x == 0) {
        *pool.counters = {};
    }
    block_copy_pixel_filter(&launch->settings);
    NodeGroup stack[TRAVERSAL_STACK_SIZE];
    LaneRay ray = {NO_INDEX, RAY_SHADOW};
    for (;;) {
        __syncthreads();
        pool_clear_lists(pool, LIST_RAYS, LIST_COUNT, &pool.counters->next_ray);
        if (!__syncthreads_or(pool_sort(features, pool))) {
            return;
        }
        pool_shade(features, launch, pool);
        __syncthreads();
        pool_clear_lists(pool, 0, LIST_RAYS, &pool.counters->next_batch);
        if (threadIdx.x == 0) {
            atomic_add(&launch->counts->rays, pool_ray_queue(pool).end);
        }
        pool_trace(features, &launch->scene, pool, &ray, stack);
    }
}
