/* Boxes in vector registers, for the builder's inner loops. */
#pragma once

#include "math/bounds.h"

#ifdef __AVX__
#include <immintrin.h>
#endif

typedef float Float4 __attribute__((vector_size(16)));
typedef int32_t Int4 __attribute__((vector_size(16)));

/* The negated low corner, 0, the high corner and 0. A union is then one maximum. */
typedef float Box __attribute__((vector_size(32)));

static inline Float4 float4_from(Vec3 v) {
    return (Float4){v.x, v.y, v.z, 0.0f};
}

static inline Float4 float4_all(float value) {
    return (Float4){value, value, value, value};
}

static inline Float4 float4_select(Int4 mask, Float4 a, Float4 b) {
    return (Float4)((mask & (Int4)a) | (~mask & (Int4)b));
}

static inline bool int4_any(Int4 mask) {
#ifdef __AVX__
    return _mm_movemask_ps((Float4)mask);
#else
    return mask[0] | mask[1] | mask[2] | mask[3];
#endif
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

static inline Box box_make(Float4 negated_low, Float4 high) {
#ifdef __AVX__
    return _mm256_set_m128(high, negated_low);
#else
    return (Box){negated_low[0], negated_low[1], negated_low[2], negated_low[3],
                 high[0],        high[1],        high[2],        high[3]};
#endif
}

static inline Float4 box_negated_low(Box box) {
#ifdef __AVX__
    return _mm256_castps256_ps128(box);
#else
    return (Float4){box[0], box[1], box[2], box[3]};
#endif
}

static inline Float4 box_high(Box box) {
#ifdef __AVX__
    return _mm256_extractf128_ps(box, 1);
#else
    return (Float4){box[4], box[5], box[6], box[7]};
#endif
}

static inline Box box_union(Box a, Box b) {
#ifdef __AVX__
    return _mm256_max_ps(a, b);
#else
    return box_make(float4_max(box_negated_low(a), box_negated_low(b)),
                    float4_max(box_high(a), box_high(b)));
#endif
}

static inline Box box_intersection(Box a, Box b) {
    return -box_union(-a, -b);
}

static inline Box box_empty(void) {
    return (Box){-FLT_MAX, -FLT_MAX, -FLT_MAX, 0.0f, -FLT_MAX, -FLT_MAX, -FLT_MAX, 0.0f};
}

static inline Box box_of_point(Float4 point) {
    return box_make(-point, point);
}

static inline Float4 box_size(Box box) {
    return box_high(box) + box_negated_low(box);
}

static inline Float4 box_doubled_centre(Box box) {
    return box_high(box) - box_negated_low(box);
}

static inline bool box_is_empty(Box box) {
    return int4_any(box_size(box) < 0.0f);
}

static inline float box_half_area(Box box) {
    const Float4 size = box_size(box);
    return fmaf(size[0], size[1] + size[2], size[1] * size[2]);
}

static inline Box box_from_bounds(Bounds bounds) {
    return box_make(-float4_from(bounds.low), float4_from(bounds.high));
}

static inline Bounds box_bounds(Box box) {
    return (Bounds){{-box[0], -box[1], -box[2]}, {box[4], box[5], box[6]}};
}
