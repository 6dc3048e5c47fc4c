/* pbrt's textures that are made of noise. */
#pragma once

#include "kernel/texture/footprint.h"
#include "kernel/texture/noise.h"
#include "kernel/texture/texture_types.h"

#define DOT_RADIUS 0.35f
#define WIND_SCALE 0.1f /* Gusts are this much coarser than waves. */

enum {
    WIND_OCTAVES = 3,
    WAVE_OCTAVES = 6,
    MARBLE_BANDS = 6,
};

TABLE Rgb MARBLE_COLOURS[MARBLE_BANDS + 3] = {
    {0.58f, 0.58f, 0.6f}, {0.58f, 0.58f, 0.6f}, {0.58f, 0.58f, 0.6f},
    {0.5f, 0.5f, 0.5f},   {0.6f, 0.59f, 0.58f}, {0.58f, 0.58f, 0.6f},
    {0.58f, 0.58f, 0.6f}, {0.2f, 0.2f, 0.33f},  {0.58f, 0.58f, 0.6f}};

/* Each band is a cubic Bezier curve on four colours in a row, so the bands do not join. */
INLINE Rgb marble_colour(float phase) {
    const float place = fmaf(sinf(phase), 0.5f * MARBLE_BANDS, 0.5f * MARBLE_BANDS);
    const int band = (int)clamp_float(place, 0.0f, MARBLE_BANDS - 1);
    const float t = place - (float)band, s = 1.0f - t;
    const Rgb *c = &MARBLE_COLOURS[band];
    const Rgb ends = rgb_madd(c[0], cube(s), rgb_scale(c[3], cube(t)));
    return rgb_scale(rgb_madd(rgb_lerp(c[1], c[2], t), 3.0f * s * t, ends), 1.5f);
}

OUTLINE float dot_noise(float s, float t) {
    return perlin_noise(vec3(s, t, 0.5f));
}

/* About half of the cells round whole coordinates hold a dot, which stays within its cell. */
INLINE bool is_in_dot(Vec2 st) {
    const float s = floorf(st.x + 0.5f), t = floorf(st.y + 0.5f), play = 0.5f - DOT_RADIUS;
    return dot_noise(s + 0.5f, t + 0.5f) > 0.0f &&
           square(fmaf(play, dot_noise(s + 1.5f, t + 2.8f), s - st.x)) +
                   square(fmaf(play, dot_noise(s + 4.5f, t + 9.8f), t - st.y)) <
               square(DOT_RADIUS);
}

OUTLINE float fbm_within(Vec3 p, float width, float roughness, int octaves) {
    return noise_fbm(p, roughness, noise_octaves_seen(width, octaves));
}

/* `p` is in the node's own space. `footprint` may be NULL, and then every octave counts. */
INLINE Rgb solid_noise_value(const Texture *node, Vec3 p, const Footprint *footprint) {
    const NoiseSum sum = node->noise;
    const float width =
        footprint ? max_float(vec3_length(affine_vector(&node->to_texture, footprint->dpdx)),
                              vec3_length(affine_vector(&node->to_texture, footprint->dpdy)))
                  : 0.0f;
    if (node->kind == TEXTURE_WRINKLED) {
        const float seen = noise_octaves_seen(width, sum.octaves);
        return rgb_grey(noise_turbulence(p, sum.roughness, seen, sum.octaves));
    }
    if (node->kind == TEXTURE_WINDY) {
        const float wind =
            fbm_within(vec3_scale(p, WIND_SCALE), width * WIND_SCALE, 0.5f, WIND_OCTAVES);
        return rgb_grey(fabsf(wind) * fbm_within(p, width, 0.5f, WAVE_OCTAVES));
    }
    const float fbm = fbm_within(p, width, sum.roughness, sum.octaves);
    return node->kind == TEXTURE_MARBLE ? marble_colour(fmaf(sum.variation, fbm, p.y))
                                        : rgb_grey(fbm);
}
