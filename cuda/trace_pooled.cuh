/* The kernel for most scenes: a wavefront inside each warp.
 *
 * A warp owns a pool of several paths for each lane, and takes them round by round through shading,
 * renewal and tracing. Each stage works from a list, so lanes are full, and sorted by material, as
 * in a wavefront tracer; yet a tile is one launch, with no queue between warps and no host loop. */
#pragma once

#include "trace_rays.cuh"

INLINE uint8_t next_ray_of(const Path *path) {
    return path_ray_kind(path) == RAY_CAMERA ? NEXT_CAMERA_RAY : NEXT_SCATTERED_RAY;
}

INLINE void pool_shade_slot(Features features, const PathContext *context, Pool pool,
                            uint32_t slot) {
    const Hit hit = pool_load_hit(features, pool, slot, false);
    Path path = pool_load_path(features, context->scene, pool, slot);
    Shadow shadow;
    const PathRays rays = path_advance(features, context, &path, hit, &shadow);
    pool_store(&pool.store->paths[slot], path);
    if (rays.shadow) {
        pool_store(&pool.store->shadows[slot], shadow);
    }
    pool.index->shadow[slot] = rays.shadow ? SHADOW_TO_TRACE : SHADOW_NONE;
    pool.index->next[slot] = rays.onward   ? next_ray_of(&path)
                             : rays.shadow ? (uint8_t)NEXT_LAST_SHADOW
                                           : (uint8_t)NEXT_FINISH;
}

INLINE void pool_shade(Features features, const PathContext *context, Pool pool) {
    uint32_t count = 0;
    for (uint32_t group = 0; group < MATERIAL_GROUPS; group++) {
        count = pool_list(pool, count, pool.index->next, group, group);
    }
    for (uint32_t first = 0; first < count; first += WARP) {
        LAB_COUNT(3, first + warp_lane() < count);
        if (first + warp_lane() < count) {
            pool_shade_slot(features, context, pool, pool.index->list[first + warp_lane()]);
        }
        __syncwarp();
    }
}

INLINE void pool_renew_slot(Features features, const TraceLaunch *launch, Pool pool, uint32_t slot,
                            uint32_t number) {
    const uint32_t next = pool.index->next[slot];
    if (next != NEXT_BEGIN) {
        const PathContext context = launch_context(launch);
        Path path = pool_load_path(features, context.scene, pool, slot);
        if (next == NEXT_ESCAPE) {
            path_escape(features, &context, &path);
        }
        path_finish(&context, &path);
    }
    const bool begins = number < launch_sample_total(launch);
    if (begins) {
        pool_store(&pool.store->paths[slot], launch_begin_path(launch, number));
    }
    pool.index->shadow[slot] = SHADOW_NONE;
    pool.index->next[slot] = begins ? NEXT_CAMERA_RAY : NEXT_NOTHING;
}

/* Finishes the paths that have ended, and begins new ones in their slots. */
INLINE void pool_renew(Features features, const TraceLaunch *launch, Pool pool) {
    const uint32_t count = pool_list(pool, 0, pool.index->next, NEXT_ESCAPE, NEXT_BEGIN);
    const uint32_t first_number = warp_claim_samples(launch, count);
    for (uint32_t first = 0; first < count; first += WARP) {
        const uint32_t place = first + warp_lane();
        LAB_COUNT(4, place < count);
        if (place < count) {
            pool_renew_slot(features, launch, pool, pool.index->list[place], first_number + place);
        }
        __syncwarp();
    }
}

INLINE RayList pool_list_rays(Pool pool) {
    const uint8_t *next = pool.index->next;
    RayList rays;
    rays.scattered_end = pool_list(pool, 0, next, NEXT_SCATTERED_RAY, NEXT_SCATTERED_RAY);
    rays.camera_end = pool_list(pool, rays.scattered_end, next, NEXT_CAMERA_RAY, NEXT_CAMERA_RAY);
    rays.end =
        pool_list(pool, rays.camera_end, pool.index->shadow, SHADOW_TO_TRACE, SHADOW_TO_TRACE);
    return rays;
}

/* Lets paths finish whose last shadow ray is back, and sends on those that met a boundary. */
INLINE void pool_settle_shadows(Features features, const SceneView *scene, Pool pool) {
    __syncwarp();
    for (uint32_t slot = warp_lane(); slot < POOL_SIZE; slot += WARP) {
        if (features & FEATURE_SCATTERING && pool.index->shadow[slot] == SHADOW_AT_BOUNDARY) {
            Shadow *stored = &pool.store->shadows[slot];
            pool_store(stored, shadow_cross(scene, pool_load(stored),
                                            pool_load_hit(features, pool, slot, true)));
            pool.index->shadow[slot] = SHADOW_TO_TRACE;
        } else if (pool.index->next[slot] == NEXT_LAST_SHADOW) {
            pool.index->next[slot] = NEXT_FINISH;
        }
    }
}

INLINE Pool pool_open(const TraceLaunch *launch) {
    extern __shared__ PoolIndex indices[];
    const uint32_t warp_in_grid = (blockIdx.x * blockDim.x + threadIdx.x) / WARP;
    const Pool pool = {&indices[threadIdx.x / WARP], (PoolStore *)launch->scratch + warp_in_grid};
    for (uint32_t slot = warp_lane(); slot < POOL_SIZE; slot += WARP) {
        pool.index->next[slot] = NEXT_BEGIN;
    }
    return pool;
}

INLINE void trace_pooled(Features features, const TraceLaunch *launch) {
    const PathContext context = launch_context(launch);
    const Pool pool = pool_open(launch);
    uint32_t ray_count = 0;
    for (;;) {
        pool_renew(features, launch, pool);
        RayList rays = pool_list_rays(pool);
        if (rays.end == 0) {
            break;
        }
        do {
            ray_count += rays.end;
            pool_trace(features, context.scene, pool, rays);
            pool_settle_shadows(features, context.scene, pool);
        } while (features & FEATURE_SCATTERING && (rays = pool_list_rays(pool)).end > 0);
        pool_shade(features, &context, pool);
    }
    if (warp_lane() == 0) {
        atomic_add(&launch->counts->rays, ray_count);
    }
}
