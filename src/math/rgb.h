/* Linear colour with sRGB primaries. */
#pragma once

#include "math/scalar.h"

typedef struct Rgb {
    float r, g, b;
} Rgb;

INLINE Rgb rgb(float r, float g, float b) {
    const Rgb c = {r, g, b};
    return c;
}

INLINE Rgb rgb_grey(float value) {
    return rgb(value, value, value);
}

INLINE Rgb rgb_add(Rgb a, Rgb b) {
    return rgb(a.r + b.r, a.g + b.g, a.b + b.b);
}

INLINE Rgb rgb_sub(Rgb a, Rgb b) {
    return rgb(a.r - b.r, a.g - b.g, a.b - b.b);
}

INLINE Rgb rgb_mul(Rgb a, Rgb b) {
    return rgb(a.r * b.r, a.g * b.g, a.b * b.b);
}

INLINE Rgb rgb_scale(Rgb c, float s) {
    return rgb(c.r * s, c.g * s, c.b * s);
}

/* c * s + base */
INLINE Rgb rgb_madd(Rgb c, float s, Rgb base) {
    return rgb(fmaf(c.r, s, base.r), fmaf(c.g, s, base.g), fmaf(c.b, s, base.b));
}

INLINE Rgb rgb_lerp(Rgb a, Rgb b, float t) {
    return rgb_madd(rgb_sub(b, a), t, a);
}

INLINE Rgb rgb_exp(Rgb c) {
    return rgb(expf(c.r), expf(c.g), expf(c.b));
}

INLINE Rgb rgb_saturate(Rgb c) {
    return rgb(saturate_float(c.r), saturate_float(c.g), saturate_float(c.b));
}

INLINE float rgb_largest(Rgb c) {
    return max_float(c.r, max_float(c.g, c.b));
}

INLINE float rgb_mean(Rgb c) {
    return (c.r + c.g + c.b) * (1.0f / 3.0f);
}

INLINE float rgb_luminance(Rgb c) {
    return fmaf(0.2126f, c.r, fmaf(0.7152f, c.g, 0.0722f * c.b));
}

INLINE bool rgb_is_black(Rgb c) {
    return !(rgb_largest(c) > 0.0f);
}
