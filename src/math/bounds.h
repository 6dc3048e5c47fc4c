/* Axis-aligned boxes. */
#pragma once

#include "math/vec.h"

typedef struct Bounds {
    Vec3 low, high;
} Bounds;

INLINE Bounds bounds_empty(void) {
    const Bounds b = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    return b;
}

INLINE bool bounds_is_empty(Bounds b) {
    return b.low.x > b.high.x || b.low.y > b.high.y || b.low.z > b.high.z;
}

INLINE Bounds bounds_union(Bounds a, Bounds b) {
    const Bounds both = {vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
    return both;
}

INLINE Bounds bounds_include(Bounds b, Vec3 p) {
    const Bounds point = {p, p};
    return bounds_union(b, point);
}

INLINE Vec3 bounds_size(Bounds b) {
    return vec3_sub(b.high, b.low);
}

INLINE Vec3 bounds_centre(Bounds b) {
    return vec3_scale(vec3_add(b.low, b.high), 0.5f);
}

INLINE float bounds_half_area(Bounds b) {
    const Vec3 size = bounds_size(b);
    return fmaf(size.x, size.y + size.z, size.y * size.z);
}
