/* Boxes in vector registers, for the builder's inner loops. */
#pragma once

#include "transport/bounds.h"

#ifdef __AVX__
#include <immintrin.h>
#endif

typedef float Float4 __attribute__((vector_size(16)));
typedef int32_t Int4 __attribute__((vector_size(16)));

/* The low corner is negated, so that a union is a maximum. The fourth lanes are 0. */
typedef struct Box {
    Float4 negated_low, high;
} Box;

static inline Float4 float4_from(Vec3 v) {
    return (Float4){v.x, v.y, v.z, 0.0f};
}

static inline Float4 float4_all(float value) {
    return (Float4){value, value, value, value};
}

static inline Float4 float4_select(Int4 mask, Float4 a, Float4 b) {
    return (Float4)((mask & (Int4)a) | (~mask & (Int4)b));
}

/* In these two, a NaN in `a` gives `b`. */
static inline Float4 float4_max(Float4 a, Float4 b) {
#ifdef __AVX__
    return _mm_max_ps(a, b);
#else
    return float4_select(a > b, a, b);
#endif
}

static inline Float4 float4_min(Float4 a, Float4 b) {
#ifdef __AVX__
    return _mm_min_ps(a, b);
#else
    return float4_select(a < b, a, b);
#endif
}

static inline Box box_empty(void) {
    const Float4 lowest = {-FLT_MAX, -FLT_MAX, -FLT_MAX, 0.0f};
    return (Box){lowest, lowest};
}

static inline Box box_of_point(Float4 point) {
    return (Box){-point, point};
}

static inline Box box_union(Box a, Box b) {
    return (Box){float4_max(a.negated_low, b.negated_low), float4_max(a.high, b.high)};
}

static inline Box box_intersection(Box a, Box b) {
    return (Box){float4_min(a.negated_low, b.negated_low), float4_min(a.high, b.high)};
}

static inline Float4 box_size(Box box) {
    return box.high + box.negated_low;
}

static inline Float4 box_doubled_centre(Box box) {
    return box.high - box.negated_low;
}

static inline bool box_is_empty(Box box) {
    const Int4 inverted = box_size(box) < 0.0f;
    return inverted[0] | inverted[1] | inverted[2];
}

static inline float box_half_area(Box box) {
    const Float4 size = box_size(box);
    return fmaf(size[0], size[1] + size[2], size[1] * size[2]);
}

static inline Bounds box_bounds(Box box) {
    const Float4 low = -box.negated_low;
    return (Bounds){{low[0], low[1], low[2]}, {box.high[0], box.high[1], box.high[2]}};
}
