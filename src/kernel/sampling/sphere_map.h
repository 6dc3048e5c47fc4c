/* Maps between the unit square and directions. */
#pragma once

#include "math/vec.h"

/* Clarberg 2008, Fast Equal-Area Mapping of the (Hemi)Sphere: +z at the centre. */
INLINE Vec3 equal_area_direction(Vec2 p) {
    const float u = fmaf(2.0f, p.x, -1.0f);
    const float v = fmaf(2.0f, p.y, -1.0f);
    const float from_equator = 1.0f - fabsf(u) - fabsf(v);
    const float r = 1.0f - fabsf(from_equator);
    const float phi = r > 0.0f ? ((fabsf(v) - fabsf(u)) / r + 1.0f) * (PI / 4.0f) : 0.0f;
    const float sin_theta = r * safe_sqrt(fmaf(-r, r, 2.0f));
    return vec3(copysignf(cosf(phi), u) * sin_theta, copysignf(sinf(phi), v) * sin_theta,
                copysignf(fmaf(-r, r, 1.0f), from_equator));
}

INLINE Vec2 equal_area_point(Vec3 d) {
    const float r = safe_sqrt(1.0f - fabsf(d.z));
    const float v = r * atan2f(fabsf(d.y), fabsf(d.x)) * (2.0f / PI);
    const float u = r - v;
    const Vec2 folded = d.z < 0.0f ? vec2(1.0f - v, 1.0f - u) : vec2(u, v);
    return vec2(fmaf(copysignf(folded.x, d.x), 0.5f, 0.5f),
                fmaf(copysignf(folded.y, d.y), 0.5f, 0.5f));
}

/* A point up to one side outside the square, brought to where the map continues. */
INLINE Vec2 equal_area_wrap(Vec2 p) {
    if (p.x < 0.0f || p.x > 1.0f) {
        p = vec2(p.x < 0.0f ? -p.x : 2.0f - p.x, 1.0f - p.y);
    }
    if (p.y < 0.0f || p.y > 1.0f) {
        p = vec2(1.0f - p.x, p.y < 0.0f ? -p.y : 2.0f - p.y);
    }
    return p;
}

/* +y at the top, -z at the centre, +x to the right of it. */
INLINE Vec3 lat_long_direction(Vec2 p) {
    const float phi = (p.x - 0.5f) * (2.0f * PI);
    const float sin_theta = sinf(p.y * PI);
    return vec3(sin_theta * sinf(phi), cosf(p.y * PI), -sin_theta * cosf(phi));
}

INLINE float lat_long_sine(Vec3 d) {
    return sqrtf(fmaf(d.x, d.x, d.z * d.z));
}

INLINE Vec2 lat_long_point(Vec3 d) {
    return vec2(fmaf(atan2f(d.x, -d.z), 0.5f * INV_PI, 0.5f),
                atan2f(lat_long_sine(d), d.y) * INV_PI);
}
