/* FLIP's colour spaces and its error at one pixel, in arithmetic that vectorises. */
#pragma once

#include "math/rgb.h"

/* A call that is left in a loop stops it from being vectorised. */
#define VECTOR_INLINE static inline __attribute__((always_inline))

/* Within 2 parts in a million of powf, for `base` >= 0 and `exponent` in [0, 1], with no call and
 * no branch. */
VECTOR_INLINE float flip_power(float base, float exponent) {
    const float ln2 = 0.693147181f;
    const int mantissa_bits = FLT_MANT_DIG - 1;

    /* base = m 2^e with m near 1, and ln m = 2 atanh((m - 1) / (m + 1)). */
    const int32_t e = (int32_t)(float_bits(base) - float_bits(0.707106781f)) >> mantissa_bits;
    const float m = float_from_bits(float_bits(base) - ((uint32_t)e << mantissa_bits));
    const float s = (m - 1.0f) / (m + 1.0f);
    const float s2 = s * s;
    const float atanh = s * fmaf(s2, fmaf(s2, fmaf(s2, 1.0f / 7, 1.0f / 5), 1.0f / 3), 1.0f);
    const float power = exponent * fmaf(atanh, 2.0f / ln2, (float)e);

    /* 2^power = 2^n e^r with r near 0, by Taylor's series. */
    const int32_t biased_n = (int32_t)(power + (FLT_MAX_EXP - 0.5f));
    const float r = (power - (float)(biased_n - (FLT_MAX_EXP - 1))) * ln2;
    const float tail = fmaf(r, fmaf(r, fmaf(r, 1.0f / 720, 1.0f / 120), 1.0f / 24), 1.0f / 6);
    return fmaf(r, fmaf(r, fmaf(r, tail, 0.5f), 1.0f), 1.0f) *
           float_from_bits((uint32_t)biased_n << mantissa_bits);
}

/* CIE XYZ, over the white point. */
typedef struct Xyz {
    float x, y, z;
} Xyz;

/* CIELAB, with a and b scaled by lightness for the Hunt effect. */
typedef struct Lab {
    float l, a, b;
} Lab;

#define WHITE_X 0.950428545f
#define WHITE_Z 1.088900371f

VECTOR_INLINE float flip_mix(float a, float x, float b, float y, float c, float z) {
    return fmaf(a, x, fmaf(b, y, c * z));
}

VECTOR_INLINE Xyz xyz_from_rgb(float r, float g, float b) {
    return (Xyz){flip_mix(0.41238656f, r, 0.35759149f, g, 0.18045049f, b) * (1.0f / WHITE_X),
                 flip_mix(0.21263682f, r, 0.71518298f, g, 0.07218020f, b),
                 flip_mix(0.01933062f, r, 0.11919716f, g, 0.95037259f, b) * (1.0f / WHITE_Z)};
}

/* The nearest colour that a screen can show. */
VECTOR_INLINE Xyz xyz_clamp_to_gamut(Xyz colour) {
    const float x = colour.x * WHITE_X;
    const float y = colour.y;
    const float z = colour.z * WHITE_Z;
    return xyz_from_rgb(saturate_float(flip_mix(3.24100328f, x, -1.53739893f, y, -0.49861586f, z)),
                        saturate_float(flip_mix(-0.96922433f, x, 1.87593007f, y, 0.04155422f, z)),
                        saturate_float(flip_mix(0.05563942f, x, -0.20401120f, y, 1.05714893f, z)));
}

/* A cube root, continued below its knee by its tangent there. */
VECTOR_INLINE float lab_curve(float value) {
    const float root = 6.0f / 29.0f;
    const float knee = root * root * root;
    return fmaf(min_float(value - knee, 0.0f), 1.0f / (3.0f * root * root),
                flip_power(max_float(value, knee), 1.0f / 3.0f));
}

VECTOR_INLINE Lab lab_from_xyz(Xyz colour) {
    const float y = lab_curve(colour.y);
    const float lightness = 116.0f * y - 16.0f;
    const float hunt = 0.01f * lightness;
    return (Lab){lightness, hunt * 500.0f * (lab_curve(colour.x) - y),
                 hunt * 200.0f * (y - lab_curve(colour.z))};
}

/* From differences in Lab, and the larger of those in edge and point strength. */
VECTOR_INLINE float flip_error(float l, float a, float b, float feature_difference) {
    const float green_to_blue = 41.2761f;
    const float knee = 0.4f;
    const float error_at_knee = 0.95f;

    const float distance = fabsf(l) + sqrtf(square(a) + square(b));
    const float share = flip_power(distance, 0.7f) * (1.0f / green_to_blue);
    const float colour = min_float(share * (error_at_knee / knee),
                                   lerp_float(error_at_knee, 1.0f, (share - knee) / (1.0f - knee)));
    const float feature = sqrtf(feature_difference * (float)M_SQRT1_2);
    return distance > 0.0f ? flip_power(colour, 1.0f - feature) : 0.0f;
}
