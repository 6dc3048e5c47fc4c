/* Seeded inputs for tests of transport. */
#pragma once

#include "support/support.h"

#include "kernel/sampling/warp.h"

static inline Vec2 random_pair(uint64_t *state) {
    const float x = random_float(state);
    return vec2(x, random_float(state));
}

static inline Vec3 random_direction(uint64_t *state) {
    return warp_sphere(random_pair(state));
}

/* In a ball round the origin. */
static inline Vec3 random_point(uint64_t *state, float radius) {
    const float distance = radius * cbrtf(random_float(state));
    return vec3_scale(random_direction(state), distance);
}

/* One of `count` points that cover the square evenly: a lattice on the golden ratio. */
static inline Vec2 lattice_point(int index, int count) {
    const double turns = (index + 0.5) * 0.6180339887498949;
    return vec2(((float)index + 0.5f) / (float)count, min_float((float)fmod(turns, 1), ONE_BELOW));
}

#define assert_vec3_near(value, expected, tolerance)                                               \
    assert_near(vec3_length(vec3_sub(value, expected)), 0, tolerance)
