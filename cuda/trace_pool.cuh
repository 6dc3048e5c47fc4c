/* A block's pool of paths, and the lists through which its stages hand them on.
 *
 * Rays and hits are in shared memory, since tracing cannot go on until they arrive. The rest of a
 * path is in device memory, in two whole sectors, and is few enough bytes to stay in the L2 cache.
 */
#pragma once

#include "trace_warp.cuh"

/* What a slot's path waits for. Values under MATERIAL_GROUPS stand for shading a hit. */
enum {
    MATERIAL_GROUPS = CLASS_CROSSABLE,
    NEXT_ESCAPE = MATERIAL_GROUPS,
    NEXT_FINISH,
    NEXT_BEGIN,
    NEXT_RAY,
    NEXT_RAY_IN_FOG, /* Even a miss may scatter. */
    NEXT_NOTHING,    /* The slot is empty, and no samples are left. */
};

enum {
    SHADOW_NONE,
    SHADOW_ARRIVED,
    SHADOW_AT_CROSSING,
    SHADOW_UNDER_WAY,
};

/* Lists of slots: one for each material group, one of paths that have ended, and one for each
 * RayKind. */
enum {
    LIST_CROSSINGS = 1,
    LIST_ENDED = MATERIAL_GROUPS,
    LIST_RAYS,
    LIST_COUNT = LIST_RAYS + RAY_SHADOW + 1,
    NO_LIST = LIST_COUNT,
    /* Neighbours, which no slot can be on at once, fill one array from its two ends. */
    LIST_ARRAYS = (LIST_COUNT + 1) / 2,
};

typedef struct PoolCounters {
    uint32_t lengths[LIST_COUNT];
    uint32_t next_batch, next_ray;
    uint32_t draining; /* No samples are left to begin. */
} PoolCounters;

/* A Hit without its instance. */
typedef struct HitRow {
    alignas(16) float t;
    Vec2 weights;
    uint32_t primitive;
} HitRow;

typedef struct SlotRays {
    Ray onward, shadow;
    HitRow hit;
} SlotRays;

/* What follows the ray in a Path. */
typedef struct PathTail {
    alignas(16) char bytes[sizeof(Path) - sizeof(Ray)];
} PathTail;

typedef struct SlotState {
    PathTail path;
    ShadowLight light;
} SlotState;

/* What few scenes touch. */
typedef struct SlotExtras {
    alignas(16) Hit crossing; /* What the shadow ray has met. */
    uint32_t instance;        /* Of the path's hit. */
    float time;
} SlotExtras;

enum {
    /* A paused ray holds one slot, so a thread needs two. A third gains up to 7%; more, nothing. */
    POOL_FEWEST_SLOTS = 2,
    POOL_MOST_SLOTS = 3,
    POOL_SHARED_PER_SLOT = sizeof(SlotRays) + LIST_ARRAYS * sizeof(uint16_t) + 2 * sizeof(uint8_t),
    POOL_SCRATCH_PER_THREAD =
        POOL_MOST_SLOTS * (sizeof(SlotState) + sizeof(SlotExtras) + sizeof(SubsurfaceWalk)) +
        sizeof(TraversalProgress),
};

typedef struct Pool {
    uint32_t size;
    PoolCounters *counters;
    SlotRays *rays;
    uint16_t *lists;
    uint8_t *next, *shadow;
    SlotState *states;
    SlotExtras *extras;
    TraversalProgress *paused; /* This thread's. */
    SubsurfaceWalk *walks;
} Pool;

/* It has as many slots as the launch's shared memory has room for, in whole warps. */
INLINE Pool pool_of_block(const TraceLaunch *launch) {
    __shared__ PoolCounters counters;
    extern __shared__ SlotRays slot_rays[];
    uint32_t shared_bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes));
    const size_t scratch_offset = (size_t)blockIdx.x * blockDim.x * POOL_SCRATCH_PER_THREAD;
    Pool pool;
    pool.size = shared_bytes / (POOL_SHARED_PER_SLOT * WARP) * WARP;
    pool.counters = &counters;
    pool.rays = slot_rays;
    pool.lists = (uint16_t *)&pool.rays[pool.size];
    pool.next = (uint8_t *)&pool.lists[LIST_ARRAYS * pool.size];
    pool.shadow = &pool.next[pool.size];
    pool.states = (SlotState *)((char *)launch->scratch + scratch_offset);
    pool.extras = (SlotExtras *)&pool.states[pool.size];
    TraversalProgress *paused = (TraversalProgress *)&pool.extras[pool.size];
    pool.paused = paused + threadIdx.x;
    pool.walks = (SubsurfaceWalk *)&paused[blockDim.x];
    return pool;
}

INLINE uint16_t *pool_entry(Pool pool, uint32_t list, uint32_t place) {
    CHECK_INDEX(pool.lists, LIST_COUNT, list);
    CHECK_INDEX(pool.lists, pool.size, place);
    return &pool.lists[list / 2 * pool.size + (list % 2 ? pool.size - 1 - place : place)];
}

/* Every slot that a stage works on comes from here. */
INLINE uint32_t pool_listed_slot(Pool pool, uint32_t list, uint32_t place) {
    return (uint32_t)INDEX_IN(pool.rays, pool.size, *pool_entry(pool, list, place));
}

/* The whole warp calls this. Each lane names its own list, or NO_LIST. */
INLINE void pool_append(Pool pool, uint32_t list, uint32_t slot) {
    const uint32_t peers = __match_any_sync(ALL_LANES, list);
    uint32_t first = 0;
    if (list != NO_LIST && warp_rank(peers) == 0) {
        first = atomicAdd(&pool.counters->lengths[list], bits_count(peers));
    }
    first = __shfl_sync(ALL_LANES, first, __ffs(peers) - 1);
    if (list != NO_LIST) {
        *pool_entry(pool, list, first + warp_rank(peers)) = (uint16_t)slot;
    }
}

INLINE void pool_store_hit(Features features, Pool pool, uint32_t slot, Hit hit) {
    rows_store(&pool.rays[slot].hit, {hit.t, hit.weights, hit.primitive});
    if (features & FEATURE_INSTANCES) {
        pool.extras[slot].instance = hit.instance;
    }
}

INLINE Hit pool_load_hit(Features features, Pool pool, uint32_t slot) {
    const HitRow row = rows_load(&pool.rays[slot].hit);
    return {row.t, row.weights, row.primitive,
            features & FEATURE_INSTANCES ? pool.extras[slot].instance : NO_INDEX};
}

INLINE float pool_time(Features features, Pool pool, uint32_t slot) {
    return features & FEATURE_MOTION ? pool.extras[slot].time : 0.0f;
}

INLINE void pool_store_shadow(Pool pool, uint32_t slot, Shadow shadow) {
    rows_store(&pool.rays[slot].shadow, shadow.ray);
    rows_store<ROWS_PAST_L1>(&pool.states[slot].light, shadow.light);
}

INLINE void pool_store_path(Pool pool, uint32_t slot, Path path) {
    PathTail tail;
    memcpy(&tail, &path.ray + 1, sizeof tail);
    rows_store(&pool.rays[slot].onward, path.ray);
    rows_store<ROWS_PAST_L1>(&pool.states[slot].path, tail);
}

/* With the light of its last shadow ray, if that got through. */
INLINE Path pool_load_path(Features features, const SceneView *scene, Pool pool, uint32_t slot) {
    static_assert(offsetof(Path, ray) == 0);
    const SlotState state = rows_load<ROWS_PAST_L1>(&pool.states[slot]);
    Path path;
    path.ray = rows_load(&pool.rays[slot].onward);
    memcpy((char *)&path + sizeof(Ray), &state.path, sizeof state.path);
    if (pool.shadow[slot] == SHADOW_ARRIVED) {
        path_add_shadow(features, scene, &path, {pool.rays[slot].shadow, state.light});
    }
    return path;
}
