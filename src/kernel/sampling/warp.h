/* Maps from uniform numbers in [0, 1) to points, directions and choices. */
#pragma once

#include "math/vec.h"

/* Shirley and Chiu 1997, A Low Distortion Map Between Disk and Square. */
INLINE Vec2 warp_disk(Vec2 u) {
    const float x = fmaf(2.0f, u.x, -1.0f), y = fmaf(2.0f, u.y, -1.0f);
    const bool wide = fabsf(x) > fabsf(y);
    const float radius = wide ? x : y;
    const float angle = radius == 0.0f ? 0.0f : 0.25f * PI * (wide ? y : x) / radius;
    const float along = radius * cosf(angle), across = radius * sinf(angle);
    return wide ? vec2(along, across) : vec2(across, along);
}

/* Uniform on the part of the unit sphere above the height `lowest`. */
INLINE Vec3 warp_cap(Vec2 u, float lowest) {
    const float z = fmaf(u.x, lowest - 1.0f, 1.0f);
    const float radius = complement_root(z), angle = fmaf(2.0f * PI, u.y, -PI);
    return vec3(radius * cosf(angle), radius * sinf(angle), z);
}

INLINE Vec3 warp_sphere(Vec2 u) {
    return warp_cap(u, -1.0f);
}

/* About +z, with density z / pi. z is never 0. */
INLINE Vec3 warp_cosine_hemisphere(Vec2 u) {
    const Vec2 p = warp_disk(u);
    return vec3(p.x, p.y, sqrtf(max_float(fmaf(-p.x, p.x, fmaf(-p.y, p.y, 1.0f)), 1e-8f)));
}

/* True with the given probability. Leaves `*u` uniform in [0, 1) again, and still stratified. */
INLINE bool sample_choose(float *u, float probability) {
    const bool chosen = *u < probability;
    const float offset = chosen ? *u : *u - probability;
    *u = min_float(offset / (chosen ? probability : 1.0f - probability), ONE_BELOW);
    return chosen;
}
