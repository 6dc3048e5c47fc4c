/* Traces a pool's rays. A lane whose ray is done takes the next, after Aila and Laine 2009,
 * Understanding the Efficiency of Ray Traversal on GPUs. */
#pragma once

#include "trace_pool.cuh"

#ifndef REFILL_LANES
#define REFILL_LANES 8 /* Idle lanes that are worth the cost of setting up new rays. */
#endif
#ifndef PRIMITIVE_LANES
#define PRIMITIVE_LANES 6 /* Lanes with more primitives that are worth holding up the others for.  \
                           */
#endif
#ifndef LAB_COUNT
#define LAB_COUNT(i, p)
#endif

/* Where each kind of ray ends in the pool's list. Shadow rays are the shortest, so they go last. */
typedef struct RayList {
    uint32_t scattered_end, camera_end, end;
} RayList;

INLINE void pool_begin_ray(Pool pool, RayList rays, uint32_t place, Traversal *walk,
                           uint32_t *slot) {
    *slot = pool.index->list[place];
    const RayKind kind = place >= rays.camera_end      ? RAY_SHADOW
                         : place >= rays.scattered_end ? RAY_CAMERA
                                                       : RAY_SCATTERED;
    const Ray ray = pool_load(kind == RAY_SHADOW ? &pool.store->shadows[*slot].ray
                                                 : &pool.store->paths[*slot].ray);
    traversal_begin(walk, &ray, kind);
}

INLINE void pool_end_ray(Features features, const SceneView *scene, Pool pool,
                         const Traversal *walk, uint32_t slot) {
    const bool missed = walk->hit.primitive == NO_INDEX;
    if (walk->kind == RAY_SHADOW) {
        const bool at_boundary = tag_is_boundary(features, walk->tag);
        pool.index->shadow[slot] = missed        ? SHADOW_ARRIVED
                                   : at_boundary ? SHADOW_AT_BOUNDARY
                                                 : SHADOW_NONE;
        if (at_boundary) {
            pool_store_hit(features, pool, slot, true, walk->hit);
        }
    } else if (missed && !(features & FEATURE_SCATTERING &&
                           path_may_scatter_in_medium(features, scene,
                                                      __ldcg(&pool.store->paths[slot].medium)))) {
        pool.index->next[slot] = NEXT_ESCAPE;
    } else {
        pool.index->next[slot] = (uint8_t)min(tag_class(walk->tag), MATERIAL_GROUPS - 1U);
        pool_store_hit(features, pool, slot, false, walk->hit);
    }
}

INLINE void pool_trace(Features features, const SceneView *scene, Pool pool, RayList rays) {
    NodeGroup stack[TRAVERSAL_STACK_SIZE];
    Traversal walk = {};
    uint32_t slot = NO_INDEX;
    uint32_t next = 0;
    for (;;) {
        const bool idle = !traversal_has_node(&walk) && !traversal_has_primitive(&walk);
        const uint32_t idle_lanes = __ballot_sync(ALL_LANES, idle);
        if (bits_count(idle_lanes) >= (next < rays.end ? REFILL_LANES : WARP)) {
            LAB_COUNT(0, idle);
            if (idle && slot != NO_INDEX) {
                pool_end_ray(features, scene, pool, &walk, slot);
                slot = NO_INDEX;
            }
            if (next >= rays.end) {
                return;
            }
            const uint32_t place = next + warp_rank(idle_lanes);
            if (idle && place < rays.end) {
                pool_begin_ray(pool, rays, place, &walk, &slot);
            }
            next += bits_count(idle_lanes);
        }
        LAB_COUNT(next < rays.end ? 1 : 5,
                  traversal_has_node(&walk) && !traversal_has_primitive(&walk));
        if (traversal_has_node(&walk) && !traversal_has_primitive(&walk)) {
            traversal_visit_node(features, scene, &walk, stack);
        }
        do {
            LAB_COUNT(2, traversal_has_primitive(&walk));
            if (traversal_has_primitive(&walk)) {
                traversal_visit_primitive(features, scene, &walk, stack);
            }
        } while (bits_count(__ballot_sync(ALL_LANES, traversal_has_primitive(&walk))) >=
                 PRIMITIVE_LANES);
    }
}
