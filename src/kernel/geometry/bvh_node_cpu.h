/* The CPU's test of a ray against the eight boxes of a node. Both versions give the same bits. */
#pragma once

#include "kernel/geometry/bvh_types.h"

/* The padding of each slab covers the rounding of its start and of a plane's distance. */
#define SLAB_START_PADDING 0x1p-20f
#define SLAB_STEP_PADDING 0x1p-7f

INLINE uint32_t bvh_node_slots_met_portable(const BvhNode *node, Vec3 origin,
                                            Vec3 inverse_direction, float t_max) {
    float entry[BVH_WIDTH] = {0};
    float exit[BVH_WIDTH] = {t_max, t_max, t_max, t_max, t_max, t_max, t_max, t_max};
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float inverse = vec3_at(inverse_direction, axis);
        const float step = float_from_bits((uint32_t)node->step[axis] << 16) * inverse;
        const float start = (vec3_at(node->origin, axis) - vec3_at(origin, axis)) * inverse;
        const float padding =
            fmaf(fabsf(start), SLAB_START_PADDING, fabsf(step) * SLAB_STEP_PADDING);
        const uint8_t *entries = inverse < 0 ? node->planes[axis].high : node->planes[axis].low;
        const uint8_t *exits = inverse < 0 ? node->planes[axis].low : node->planes[axis].high;
        for (int slot = 0; slot < BVH_WIDTH; slot++) {
            entry[slot] = max_float(fmaf(entries[slot], step, start - padding), entry[slot]);
            exit[slot] = min_float(fmaf(exits[slot], step, start + padding), exit[slot]);
        }
    }
    uint32_t met = 0;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        met |= entry[slot] <= exit[slot] ? bvh_slot_bits(slot) : 0;
    }
    return met;
}

#if defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>

INLINE __m256 slab_distances(const uint8_t planes[BVH_WIDTH], float step, float start) {
    const __m256 counts = _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(planes)));
    return _mm256_fmadd_ps(counts, _mm256_set1_ps(step), _mm256_set1_ps(start));
}

/* `bvh_slot_bits` of every slot whose lane is set. */
INLINE uint32_t slot_bits_of_lanes(__m256 lanes) {
    const uint32_t lowest_leaf_bits = 0x249249U;
    const uint32_t slots = (uint32_t)_mm256_movemask_ps(lanes);
    return _pdep_u32(slots, lowest_leaf_bits) * 7U | slots << BVH_INNER_SHIFT;
}

INLINE uint32_t bvh_node_slots_met(const BvhNode *node, Vec3 origin, Vec3 inverse_direction,
                                   float t_max) {
    const __m128 inverse = {inverse_direction.x, inverse_direction.y, inverse_direction.z, 0.0f};
    const __m128 corner = _mm_blend_ps(_mm_load_ps(&node->origin.x), _mm_setzero_ps(), 1 << 3);
    const __m128 step =
        (__m128)_mm_unpacklo_epi16(_mm_setzero_si128(), _mm_loadu_si64(node->step)) * inverse;
    const __m128 start = (corner - (__m128){origin.x, origin.y, origin.z, 0.0f}) * inverse;
    const __m128 sign = _mm_set1_ps(-0.0f);
    const __m128 padding = _mm_fmadd_ps(_mm_andnot_ps(sign, start), _mm_set1_ps(SLAB_START_PADDING),
                                        _mm_andnot_ps(sign, step) * SLAB_STEP_PADDING);
    const __m128 entry_start = start - padding;
    const __m128 exit_start = start + padding;
    __m256 entry = _mm256_setzero_ps();
    __m256 exit = _mm256_set1_ps(t_max);
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const uint8_t *planes = (const uint8_t *)&node->planes[axis];
        const size_t near =
            (size_t)(float_bits(vec3_at(inverse_direction, axis)) >> 31) * BVH_WIDTH;
        entry = _mm256_max_ps(slab_distances(planes + near, step[axis], entry_start[axis]), entry);
        exit = _mm256_min_ps(
            slab_distances(planes + (near ^ BVH_WIDTH), step[axis], exit_start[axis]), exit);
    }
    return slot_bits_of_lanes(_mm256_cmp_ps(entry, exit, _CMP_LE_OQ));
}

#else
#define bvh_node_slots_met bvh_node_slots_met_portable
#endif

/* Starts to load what lies below a node while its boxes are tested. Reading ahead cannot fault.
 * Unless it is inlined at once, GCC finds that it has no effect and drops the call. */
__attribute__((always_inline)) INLINE void
bvh_node_prefetch(const BvhNode *node, const BvhNode *nodes, const Primitive *primitives) {
    const size_t line_size = 64;
    const size_t line_count = 8;
    UNROLL
    for (size_t line = 0; line < line_count; line++) {
        __builtin_prefetch((const char *)&nodes[node->first_child] + line * line_size);
        __builtin_prefetch((const char *)&primitives[node->first_primitive] + line * line_size);
    }
}

INLINE NodeHits bvh_node_intersect(const BvhNode *node, Vec3 origin, Vec3 inverse_direction,
                                   float t_max) {
    const uint32_t met = bvh_node_slots_met(node, origin, inverse_direction, t_max);
    return (NodeHits){met & node->occupied, node->occupied, node->first_child,
                      node->first_primitive};
}
