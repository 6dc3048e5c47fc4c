/* A warp's pool of paths: their state in device memory, and what each waits for in shared memory.
 */
#pragma once

#include "trace_warp.cuh"

#ifndef POOL_SIZE
#define POOL_SIZE 128
#endif

/* What a slot's path does next. Values under MATERIAL_GROUPS stand for shading a hit. */
enum {
    MATERIAL_GROUPS = CLASS_BOUNDARY,
    NEXT_SCATTERED_RAY = MATERIAL_GROUPS,
    NEXT_CAMERA_RAY,
    NEXT_LAST_SHADOW, /* It has ended, but for its shadow ray. */
    NEXT_NOTHING,     /* The slot is empty, and no samples are left. */
    NEXT_ESCAPE,
    NEXT_FINISH,
    NEXT_BEGIN,
};

enum {
    SHADOW_NONE,
    SHADOW_TO_TRACE,
    SHADOW_AT_BOUNDARY,
    SHADOW_ARRIVED,
};

typedef struct PoolIndex {
    uint8_t next[POOL_SIZE];
    uint8_t shadow[POOL_SIZE];
    uint8_t list[2 * POOL_SIZE]; /* The slots that the current stage works on. */
} PoolIndex;

/* A Hit without its instance, which most scenes never store. */
typedef struct HitRow {
    alignas(16) float t;
    Vec2 weights;
    uint32_t primitive;
} HitRow;

typedef struct PoolStore {
    Path paths[POOL_SIZE];
    Shadow shadows[POOL_SIZE];
    HitRow hits[2][POOL_SIZE]; /* Of the path's ray, and of a shadow ray at a boundary. */
    uint32_t instances[2][POOL_SIZE];
} PoolStore;

typedef struct Pool {
    PoolIndex *index;
    PoolStore *store;
} Pool;

/* Path state goes round the L1 cache, which the BVH needs more. Rows that go unused are dropped. */
#ifndef POOL_LOAD
#define POOL_LOAD __ldcg
#define POOL_STORE __stcg
#endif
template <typename Rows> INLINE Rows pool_load(const Rows *from) {
    uint4 rows[sizeof(Rows) / sizeof(uint4)];
    UNROLL
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        rows[i] = POOL_LOAD((const uint4 *)from + i);
    }
    Rows value;
    memcpy(&value, rows, sizeof value);
    return value;
}

template <typename Rows> INLINE void pool_store(Rows *to, Rows value) {
    uint4 rows[sizeof(Rows) / sizeof(uint4)];
    memcpy(rows, &value, sizeof value);
    UNROLL
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        POOL_STORE((uint4 *)to + i, rows[i]);
    }
}

INLINE void pool_store_hit(Features features, Pool pool, uint32_t slot, bool is_shadow, Hit hit) {
    pool_store(&pool.store->hits[is_shadow][slot], {hit.t, hit.weights, hit.primitive});
    if (features & FEATURE_INSTANCES) {
        pool.store->instances[is_shadow][slot] = hit.instance;
    }
}

INLINE Hit pool_load_hit(Features features, Pool pool, uint32_t slot, bool is_shadow) {
    const HitRow row = pool_load(&pool.store->hits[is_shadow][slot]);
    return {row.t, row.weights, row.primitive,
            features & FEATURE_INSTANCES ? pool.store->instances[is_shadow][slot] : NO_INDEX};
}

/* With the light of its last shadow ray, if that got through. */
INLINE Path pool_load_path(Features features, const SceneView *scene, Pool pool, uint32_t slot) {
    Path path = pool_load(&pool.store->paths[slot]);
    if (pool.index->shadow[slot] == SHADOW_ARRIVED) {
        const Shadow *stored = &pool.store->shadows[slot];
        const ShadowLight light = pool_load(&stored->light);
        const float length = features & FEATURE_ABSORPTION && light.medium != NO_MEDIUM
                                 ? ray_length(pool_load(&stored->ray))
                                 : 0.0f;
        path_add_shadow(features, scene, &path, light, length);
    }
    return path;
}

/* Appends to the list, from `count` on, the slots whose state is in a range. Returns the new count.
 */
INLINE uint32_t pool_list(Pool pool, uint32_t count, const uint8_t *states, uint32_t low,
                          uint32_t high) {
    __syncwarp();
    for (uint32_t slot = warp_lane(); slot < POOL_SIZE; slot += WARP) {
        const bool listed = states[slot] >= low && states[slot] <= high;
        const uint32_t lanes = __ballot_sync(ALL_LANES, listed);
        if (listed) {
            pool.index->list[count + warp_rank(lanes)] = (uint8_t)slot;
        }
        count += bits_count(lanes);
    }
    __syncwarp();
    return count;
}
