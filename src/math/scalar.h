/* Scalar helpers. */
#pragma once

#include "math/compat.h"

#define PI 3.14159265358979323846f
#define INV_PI 0.31830988618379067154f
#define ONE_BELOW 0x1.fffffep-1f /* The largest float under 1. */

INLINE float square(float x) {
    return x * x;
}

INLINE float cube(float x) {
    return x * x * x;
}

INLINE float clamp_float(float x, float low, float high) {
    return min_float(max_float(x, low), high);
}

INLINE float saturate_float(float x) {
    return clamp_float(x, 0.0f, 1.0f);
}

INLINE float lerp_float(float a, float b, float t) {
    return fmaf(t, b - a, a);
}

INLINE float safe_sqrt(float x) {
    return sqrtf(max_float(x, 0.0f));
}

/* The sine of an angle from its cosine, or the reverse. */
INLINE float complement_root(float x) {
    return safe_sqrt(fmaf(-x, x, 1.0f));
}

INLINE int clamp_int(int x, int low, int high) {
    return x < low ? low : x > high ? high : x;
}
