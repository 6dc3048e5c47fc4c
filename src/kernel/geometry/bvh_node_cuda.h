/* The GPU's test of a ray against the eight boxes of a node. It is most of a frame's time.
 *
 * Integer, logic and min/max instructions share a half-rate pipe, and conversions run at an eighth
 * of full rate. So bytes become floats by being placed in a mantissa, half of them on the multiply
 * pipe; and distances are shares of the ray's length, which saturation clips for nothing. */
#pragma once

#include "kernel/geometry/bvh_types.h"

#define PLANE_BIAS 32768.0f /* The float whose second byte counts in ones. */

INLINE float plane_by_permute(uint32_t bytes, int byte) {
    return float_from_bits(__byte_perm(bytes, float_bits(PLANE_BIAS), 0x7404 | byte << 4));
}

INLINE float plane_by_multiply(uint32_t bytes, int byte) {
    const uint32_t factors = byte & 1 ? 256U << 16 : 256U;
    return float_from_bits(byte < 2 ? __dp2a_lo(factors, bytes, float_bits(PLANE_BIAS))
                                    : __dp2a_hi(factors, bytes, float_bits(PLANE_BIAS)));
}

/* One axis of a node, as one ray meets it. */
typedef struct NodeSlab {
    uint32_t entries[2], exits[2];
    float step, entry_base, exit_base;
} NodeSlab;

INLINE NodeSlab node_slab(uint4 planes, float step, float to_origin, float inverse_direction) {
    const float start = to_origin * inverse_direction;
    const bool backwards = inverse_direction < 0.0f;
    NodeSlab slab;
    slab.entries[0] = backwards ? planes.z : planes.x;
    slab.entries[1] = backwards ? planes.w : planes.y;
    slab.exits[0] = backwards ? planes.x : planes.z;
    slab.exits[1] = backwards ? planes.y : planes.w;
    slab.step = step * inverse_direction;
    /* The padding covers the rounding of `start`, and of the bias that is taken out again. */
    const float padding = fmaf(fabsf(start), 0x1p-20f, fabsf(slab.step) * 0x1p-7f);
    const float base = fmaf(-PLANE_BIAS, slab.step, start);
    slab.entry_base = base - padding;
    slab.exit_base = base + padding;
    return slab;
}

/* plane * step + base within [0, 1], in one instruction. The bits of such floats order as integers,
 * which have three-way min and max. */
INLINE int plane_distance(float plane, float step, float base) {
    float share;
    asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(share) : "f"(plane), "f"(step), "f"(base));
    return __float_as_int(share);
}

INLINE int slab_entry(const NodeSlab *slab, int slot) {
    const float plane = plane_by_permute(slab->entries[slot / 4], slot % 4);
    return plane_distance(plane, slab->step, slab->entry_base);
}

INLINE int slab_exit(const NodeSlab *slab, int slot) {
    const float plane = plane_by_multiply(slab->exits[slot / 4], slot % 4);
    return plane_distance(plane, slab->step, slab->exit_base);
}

INLINE NodeHits bvh_node_intersect(const BvhNode *node, Vec3 origin, Vec3 inverse_direction,
                                   float t_max) {
    const uint4 *words = (const uint4 *)node;
    const uint4 place = __ldg(&words[0]);
    const uint4 links = __ldg(&words[1]);
    const Vec3 inverse = vec3_scale(inverse_direction, 1.0f / t_max);
    const NodeSlab x = node_slab(__ldg(&words[2]), float_from_bits(links.z << 16),
                                 float_from_bits(place.x) - origin.x, inverse.x);
    const NodeSlab y = node_slab(__ldg(&words[3]), float_from_bits(links.z & 0xffff0000U),
                                 float_from_bits(place.y) - origin.y, inverse.y);
    const NodeSlab z = node_slab(__ldg(&words[4]), float_from_bits(links.w << 16),
                                 float_from_bits(place.z) - origin.z, inverse.z);
    uint32_t met = 0;
    UNROLL
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        if (__vimax3_s32(slab_entry(&x, slot), slab_entry(&y, slot), slab_entry(&z, slot)) <
            __vimin3_s32(slab_exit(&x, slot), slab_exit(&y, slot), slab_exit(&z, slot))) {
            met += bvh_slot_bits(slot);
        }
    }
    const NodeHits hits = {met & place.w, place.w, links.x, links.y};
    return hits;
}
