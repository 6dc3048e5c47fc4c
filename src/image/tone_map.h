/* Curves from linear light to linear values in [0, 1]. Inline, so that loops over them vectorise.
 */
#pragma once

#include "math/rgb.h"

typedef enum ToneMap {
    TONE_MAP_CLAMP,
    TONE_MAP_ACES,    /* Narkowicz's fit to the ACES filmic curve, on each channel. */
    TONE_MAP_NEUTRAL, /* Khronos PBR Neutral. */
} ToneMap;

/* The curve is x (a x + b) / (x (c x + d) + e), after a scale that matches ACES's exposure. */
TABLE struct { float scale, a, b, c, d, e; } ACES_FIT = {0.6f, 2.51f, 0.03f, 2.43f, 0.59f, 0.14f};

/* Removes NaN and negative values, and stops far into every curve's shoulder. */
static inline float tone_map_domain(float value) {
    return clamp_float(value, 0.0f, 1e9f);
}

static inline float tone_map_aces(float value) {
    const float x = ACES_FIT.scale * tone_map_domain(value);
    return min_float(
        x * (ACES_FIT.a * x + ACES_FIT.b) / (x * (ACES_FIT.c * x + ACES_FIT.d) + ACES_FIT.e), 1.0f);
}

/* `shown` is under 1. */
static inline float tone_map_aces_inverse(float shown) {
    const float a = ACES_FIT.a - shown * ACES_FIT.c;
    const float b = ACES_FIT.b - shown * ACES_FIT.d;
    return (sqrtf(b * b + 4.0f * a * shown * ACES_FIT.e) - b) / (2.0f * a * ACES_FIT.scale);
}

static inline Rgb tone_map_neutral(Rgb colour) {
    const float fresnel = 0.04f;
    const float knee = 0.8f - fresnel;
    const float desaturation = 0.15f;

    const float least = min_float(colour.r, min_float(colour.g, colour.b));
    const float toe = least < 2.0f * fresnel ? least - square(least) / (4.0f * fresnel) : fresnel;
    const Rgb lowered = rgb_sub(colour, rgb_grey(toe));
    const float peak = rgb_largest(lowered);
    if (peak < knee) {
        return lowered;
    }
    const float new_peak = 1.0f - square(1.0f - knee) / (peak + 1.0f - 2.0f * knee);
    const float whiteness = 1.0f - 1.0f / (desaturation * (peak - new_peak) + 1.0f);
    return rgb_lerp(rgb_scale(lowered, new_peak / peak), rgb_grey(new_peak), whiteness);
}

/* The result is in [0, 1], even for a NaN or an infinity. */
static inline Rgb tone_map_apply(ToneMap tone_map, Rgb c) {
    switch (tone_map) {
    case TONE_MAP_ACES:
        return rgb(tone_map_aces(c.r), tone_map_aces(c.g), tone_map_aces(c.b));
    case TONE_MAP_NEUTRAL:
        return rgb_saturate(tone_map_neutral(
            rgb(tone_map_domain(c.r), tone_map_domain(c.g), tone_map_domain(c.b))));
    default:
        return rgb_saturate(c);
    }
}
