/* Points, directions and frames. Nothing fuses unless it says `fmaf`, so these do. */
#pragma once

#include "math/scalar.h"

typedef struct Vec2 {
    float x, y;
} Vec2;

typedef struct Vec3 {
    float x, y, z;
} Vec3;

/* Orthonormal, with z the normal. */
typedef struct Frame {
    Vec3 x, y, z;
} Frame;

INLINE Vec2 vec2(float x, float y) {
    const Vec2 v = {x, y};
    return v;
}

INLINE Vec3 vec3(float x, float y, float z) {
    const Vec3 v = {x, y, z};
    return v;
}

INLINE Vec3 vec3_add(Vec3 a, Vec3 b) {
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

INLINE Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

INLINE Vec3 vec3_negate(Vec3 v) {
    return vec3(-v.x, -v.y, -v.z);
}

INLINE Vec3 vec3_scale(Vec3 v, float s) {
    return vec3(v.x * s, v.y * s, v.z * s);
}

/* v * s + base */
INLINE Vec3 vec3_madd(Vec3 v, float s, Vec3 base) {
    return vec3(fmaf(v.x, s, base.x), fmaf(v.y, s, base.y), fmaf(v.z, s, base.z));
}

INLINE Vec3 vec3_combine(Vec3 a, Vec3 b, Vec3 c, Vec3 weights) {
    return vec3_madd(a, weights.x, vec3_madd(b, weights.y, vec3_scale(c, weights.z)));
}

INLINE Vec3 vec3_min(Vec3 a, Vec3 b) {
    return vec3(min_float(a.x, b.x), min_float(a.y, b.y), min_float(a.z, b.z));
}

INLINE Vec3 vec3_max(Vec3 a, Vec3 b) {
    return vec3(max_float(a.x, b.x), max_float(a.y, b.y), max_float(a.z, b.z));
}

INLINE Vec3 vec3_abs(Vec3 v) {
    return vec3(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

INLINE float vec3_largest(Vec3 v) {
    return max_float(v.x, max_float(v.y, v.z));
}

INLINE float vec3_at(Vec3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

INLINE float vec3_dot(Vec3 a, Vec3 b) {
    return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z));
}

INLINE Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return vec3(fmaf(a.y, b.z, -a.z * b.y), fmaf(a.z, b.x, -a.x * b.z), fmaf(a.x, b.y, -a.y * b.x));
}

INLINE float vec3_length(Vec3 v) {
    return sqrtf(vec3_dot(v, v));
}

INLINE Vec3 vec3_normalize(Vec3 v) {
    return vec3_scale(v, inverse_sqrt(vec3_dot(v, v)));
}

#ifndef __CUDACC__
/* For vectors from a file, which may have no length. */
INLINE Vec3 vec3_unit_or_zero(Vec3 v) {
    return isnormal(vec3_dot(v, v)) ? vec3_normalize(v) : vec3(0.0f, 0.0f, 0.0f);
}
#endif

/* `v` or its opposite, whichever lies on the side that `side` points to. */
INLINE Vec3 vec3_face(Vec3 v, Vec3 side) {
    return vec3_dot(v, side) < 0.0f ? vec3_negate(v) : v;
}

/* Duff et al. 2017, Building an Orthonormal Basis, Revisited. */
INLINE Frame frame_around(Vec3 n) {
    const float sign = copysignf(1.0f, n.z);
    const float a = -1.0f / (sign + n.z);
    const float b = n.x * n.y * a;
    const Frame frame = {vec3(fmaf(sign * n.x, n.x * a, 1.0f), sign * b, -sign * n.x),
                         vec3(b, fmaf(n.y, n.y * a, sign), -n.y), n};
    return frame;
}

INLINE Vec3 frame_to_local(Frame frame, Vec3 v) {
    return vec3(vec3_dot(v, frame.x), vec3_dot(v, frame.y), vec3_dot(v, frame.z));
}

INLINE Vec3 frame_to_world(Frame frame, Vec3 v) {
    return vec3_combine(frame.x, frame.y, frame.z, v);
}
