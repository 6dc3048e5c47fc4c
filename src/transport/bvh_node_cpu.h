/* The CPU's test of a ray against the eight boxes of a node. */
#pragma once

#include "transport/bvh_types.h"

INLINE NodeHits bvh_node_intersect(const BvhNode *node, Vec3 origin, Vec3 inverse_direction,
                                   float t_max) {
    float entry[BVH_WIDTH] = {0};
    float exit[BVH_WIDTH] = {t_max, t_max, t_max, t_max, t_max, t_max, t_max, t_max};
    for (int axis = 0; axis < 3; axis++) {
        const float inverse = vec3_at(inverse_direction, axis);
        const float step = float_from_bits((uint32_t)node->step[axis] << 16) * inverse;
        const float start = (vec3_at(node->origin, axis) - vec3_at(origin, axis)) * inverse;
        const float padding = fmaf(fabsf(start), 0x1p-20f, fabsf(step) * 0x1p-7f);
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
    return (NodeHits){met & node->occupied, node->occupied, node->first_child,
                      node->first_primitive};
}
