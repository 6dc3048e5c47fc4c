/* Sampling a Quadtree. Its choices warp the square, so points stay stratified. */
#pragma once

#include "kernel/guiding/guiding_types.h"
#include "kernel/sampling/warp.h"

enum {
    QUADTREE_CHANCE_BITS = 10,
    QUADTREE_CHANCE_STEPS = 1 << QUADTREE_CHANCE_BITS,
};

/* Never 0 or 1. */
INLINE float quadtree_chance(uint32_t node, uint32_t field) {
    const uint32_t steps = node >> field * QUADTREE_CHANCE_BITS & (QUADTREE_CHANCE_STEPS - 1);
    return ((float)steps + 0.5f) * (1.0f / QUADTREE_CHANCE_STEPS);
}

INLINE uint32_t quadtree_pack_chance(float chance, uint32_t field) {
    const int steps = (int)(chance * QUADTREE_CHANCE_STEPS);
    return (uint32_t)clamp_int(steps, 0, QUADTREE_CHANCE_STEPS - 1) << field * QUADTREE_CHANCE_BITS;
}

/* The shares are those of its children in order: the left half's, and then the right's. */
INLINE uint32_t quadtree_node(const float shares[4]) {
    const float left = shares[0] + shares[1], right = shares[2] + shares[3];
    return quadtree_pack_chance(left / (left + right), 0) |
           quadtree_pack_chance(shares[0] / left, 1) | quadtree_pack_chance(shares[2] / right, 2);
}

INLINE Vec2 quadtree_sample(const Quadtree *tree, Vec2 u) {
    uint32_t index = 0, column = 0, row = 0;
    UNROLL
    for (int level = 0; level < QUADTREE_LEVELS; level++) {
        const uint32_t node = LOAD_NUMBER(tree->nodes[index]);
        const uint32_t right = !sample_choose(&u.x, quadtree_chance(node, 0));
        const uint32_t lower = !sample_choose(&u.y, quadtree_chance(node, 1 + right));
        column = 2 * column + right;
        row = 2 * row + lower;
        index = 4 * index + 1 + 2 * right + lower;
    }
    const float last = 1.0f - FLT_EPSILON * QUADTREE_SIDE; /* Rounds to no other bin. */
    return vec2(((float)column + min_float(u.x, last)) * (1.0f / QUADTREE_SIDE),
                ((float)row + min_float(u.y, last)) * (1.0f / QUADTREE_SIDE));
}

/* Every second bit of the result is one of the bin's along that side. */
INLINE uint32_t quadtree_spread(float position) {
    uint32_t bits = (uint32_t)clamp_int((int)(position * QUADTREE_SIDE), 0, QUADTREE_SIDE - 1);
    bits = (bits | bits << 4) & 0x0f0fU;
    bits = (bits | bits << 2) & 0x3333U;
    return (bits | bits << 1) & 0x5555U;
}

/* Bins are in Morton's order, so those under a node lie together. */
INLINE uint32_t quadtree_bin(Vec2 point) {
    return quadtree_spread(point.x) << 1 | quadtree_spread(point.y);
}

INLINE float quadtree_density(const Quadtree *tree, uint32_t bin) {
    float density = QUADTREE_BINS;
    uint32_t index = 0;
    UNROLL
    for (int level = QUADTREE_LEVELS - 1; level >= 0; level--) {
        const uint32_t node = LOAD_NUMBER(tree->nodes[index]);
        const uint32_t child = bin >> 2 * level & 3;
        const float left = quadtree_chance(node, 0), upper = quadtree_chance(node, 1 + child / 2);
        density *= (child & 2 ? 1.0f - left : left) * (child & 1 ? 1.0f - upper : upper);
        index = 4 * index + 1 + child;
    }
    return density;
}
