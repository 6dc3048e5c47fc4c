/* Traces a pool's rays. A lane whose ray is done takes the next, after Aila and Laine 2009,
 * Understanding the Efficiency of Ray Traversal on GPUs. Once there is no next, rays that are under
 * way pause until the following round, so that no warp waits on its last few lanes. */
#pragma once

#include "trace_pool.cuh"

enum {
    REFILL_LANES = 8,        /* Idle lanes that are worth the cost of setting up new rays. */
    MODEL_REFILL_LANES = 16, /* Most rays round a lone model are short. */
    PRIMITIVE_LANES = 8,     /* Lanes with primitives that are worth holding up the others for. */
    /* Rays through hair are long, and most of their steps are primitives. */
    HAIR_REFILL_LANES = 4,
    HAIR_PRIMITIVE_LANES = 12,
};

/* What a lane keeps from round to round. */
typedef struct LaneRay {
    uint32_t slot; /* NO_INDEX if it has no ray. */
    RayKind kind;
} LaneRay;

INLINE Ray pool_load_ray(Pool pool, LaneRay ray) {
    const SlotRays *rays = &pool.rays[ray.slot];
    return rows_load(ray.kind == RAY_SHADOW ? &rays->shadow : &rays->onward);
}

/* The lists of rays, read as one. */
typedef struct RayQueue {
    uint32_t scattered_end, camera_end, end;
} RayQueue;

INLINE RayQueue pool_ray_queue(Pool pool) {
    const uint32_t *lengths = &pool.counters->lengths[LIST_RAYS];
    const uint32_t camera_end = lengths[RAY_SCATTERED] + lengths[RAY_CAMERA];
    return {lengths[RAY_SCATTERED], camera_end, camera_end + lengths[RAY_SHADOW]};
}

INLINE LaneRay pool_queued_ray(Pool pool, RayQueue queue, uint32_t place) {
    const bool is_shadow = place >= queue.camera_end;
    const bool is_scattered = place < queue.scattered_end;
    const RayKind kind = is_shadow ? RAY_SHADOW : is_scattered ? RAY_SCATTERED : RAY_CAMERA;
    const uint32_t first = is_shadow ? queue.camera_end : is_scattered ? 0 : queue.scattered_end;
    return {pool_listed_slot(pool, LIST_RAYS + kind, place - first), kind};
}

INLINE void pool_end_ray(Features features, Pool pool, const Traversal *walk, uint32_t slot) {
    const bool missed = walk->hit.primitive == NO_INDEX;
    if (walk->kind == RAY_SHADOW && tag_is_crossable(features, walk->tag)) {
        pool.shadow[slot] = SHADOW_AT_CROSSING;
        pool.extras[slot].crossing = walk->hit;
    } else if (walk->kind == RAY_SHADOW) {
        pool.shadow[slot] = missed ? SHADOW_ARRIVED : SHADOW_NONE;
    } else if (missed && !(features & FEATURE_SCATTERING && pool.next[slot] == NEXT_RAY_IN_FOG)) {
        pool.next[slot] = NEXT_ESCAPE;
    } else {
        pool.next[slot] = (uint8_t)min(tag_class(walk->tag), MATERIAL_GROUPS - 1U);
        pool_store_hit(features, pool, slot, walk->hit);
    }
}

INLINE bool traversal_is_over(const Traversal *walk) {
    return !traversal_has_node(walk) && !traversal_has_primitive(walk);
}

/* Steps every lane's ray until `enough` lanes are idle, and returns those. */
INLINE uint32_t warp_traverse(Features features, const SceneView *scene, Traversal *walk,
                              NodeGroup *stack, uint32_t enough) {
    uint32_t idle_lanes;
    do {
        if (traversal_has_node(walk) && !traversal_has_primitive(walk)) {
            traversal_visit_node(features, scene, walk, stack);
        }
        do {
            if (traversal_has_primitive(walk)) {
                traversal_visit_primitive(features, scene, walk, stack);
            }
        } while (bits_count(__ballot_sync(ALL_LANES, traversal_has_primitive(walk))) >=
                 (scene_has_curves(features, scene) ? HAIR_PRIMITIVE_LANES : PRIMITIVE_LANES));
        idle_lanes = __ballot_sync(ALL_LANES, traversal_is_over(walk));
    } while (bits_count(idle_lanes) < enough);
    return idle_lanes;
}

INLINE void pool_trace(Features features, const SceneView *scene, Pool pool, LaneRay *ray,
                       NodeGroup *stack) {
    const RayQueue queue = pool_ray_queue(pool);
    const int refill_lanes = scene_has_curves(features, scene) ? HAIR_REFILL_LANES
                             : features & FEATURE_PRINCIPLED   ? MODEL_REFILL_LANES
                                                               : REFILL_LANES;
    Traversal walk = {};
    if (ray->slot != NO_INDEX) {
        const Ray paused = pool_load_ray(pool, *ray);
        traversal_resume(features, scene, &walk, &paused, ray->kind,
                         rows_load<ROWS_PAST_L1>(pool.paused),
                         pool_time(features, pool, ray->slot));
    }
    uint32_t idle_lanes = __ballot_sync(ALL_LANES, ray->slot == NO_INDEX);
    for (bool last = false; !last;) {
        const uint32_t first = warp_claim(&pool.counters->next_ray, bits_count(idle_lanes));
        const uint32_t place = first + warp_rank(idle_lanes);
        if (ray->slot == NO_INDEX && place < queue.end) {
            *ray = pool_queued_ray(pool, queue, place);
            const Ray fresh = pool_load_ray(pool, *ray);
            traversal_begin(&walk, &fresh, ray->kind, pool_time(features, pool, ray->slot));
        }
        last = first + bits_count(idle_lanes) >= queue.end;
        if (last && !pool.counters->draining) {
            break;
        }
        idle_lanes = warp_traverse(features, scene, &walk, stack, last ? WARP : refill_lanes);
        if (ray->slot != NO_INDEX && traversal_is_over(&walk)) {
            pool_end_ray(features, pool, &walk, ray->slot);
            ray->slot = NO_INDEX;
        }
    }
    if (ray->slot != NO_INDEX) {
        rows_store<ROWS_PAST_L1>(pool.paused, traversal_pause(&walk));
    }
}
