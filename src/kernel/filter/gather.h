/* A stage of the filter: weighted means of nine pixels, each further apart than the last, as in
 * Dammertz et al. 2010, Edge-Avoiding A-Trous Wavelet Transform. A network chooses the weights. */
#pragma once

#include "kernel/filter/window.h"

/* The sum of a gather's squared relative differences, when each is about 0.04%. */
#define EVEN_SPREAD 1e-6f

INLINE Rgb rgb_quotient(Rgb a, Rgb b) {
    return rgb(a.r / b.r, a.g / b.g, a.b / b.b);
}

INLINE float rgb_square_length(Rgb c) {
    return square(c.r) + square(c.g) + square(c.b);
}

/* The second stage may start again from the raw pixel. */
INLINE void window_remix(const DenoiseWindow *window, int x, int y) {
    const int own = window_index(window, x, y);
    const float rawness = half_widen(window->slots[SLOT_CHOICES][own].stage.rawness);
    EstimateTexel estimate = LOAD(window->estimates[0][own]);
    estimate.light =
        rgb_lerp(estimate.light, LOAD(window->raws[own]).colour, sigmoid(rawness - 2.0f));
    window->estimates[1][own] = estimate;
}

INLINE float traits_penalty(PixelTraits own, PixelTraits other) {
    float distance = 0.0f;
    UNROLL
    for (int i = 0; i < DENOISE_TRAITS - 1; i++) {
        distance += square(half_widen(other.likeness[i]) - half_widen(own.likeness[i]));
    }
    return half_widen(other.suspicion) - half_widen(own.suspicion) + 0.25f * distance;
}

/* The mean of the light is divided by that of the tints, and multiplied by the pixel's own, which
 * keeps textures sharp. The stage's gain makes up for light that the means leave out, and so fades
 * where all of the pixels agree. */
INLINE void window_gather(const DenoiseWindow *window, int gather, int x, int y) {
    const int own = window_index(window, x, y);
    const Slab *states = window->slots[SLOT_STATE];
    const StageChoices *stage = &window->slots[SLOT_CHOICES][own].stage;
    const GatherChoices choices = stage->gathers[gather];
    const PixelTraits traits = states[own].traits;
    const EstimateTexel *from = window->estimates[(gather + 1) % 2];
    EstimateTexel estimate = LOAD(from[own]);
    const float spp = window_spp(window, x, y), rate = doubt_rate(choices.sensitivity, spp);
    const Rgb floor = rgb_grey(0.01f + bounded_exp(half_widen(choices.gloss) - 1.0f));
    const Rgb own_tint = rgb_add(LOAD(window->albedos[own]).albedo, floor);
    Rgb lights = estimate.light, tints = own_tint;
    float spread = 0.0f;
    UNROLL
    for (int i = 0; i < DENOISE_NEIGHBOURS; i++) {
        const int other = window_neighbour(window, x, y, i, 1 << gather);
        const Rgb light = LOAD(from[other]).light;
        const Rgb tint = rgb_add(LOAD(window->albedos[other]).albedo, floor);
        const Rgb moved = rgb_quotient(rgb_mul(light, own_tint), tint);
        const float distance = rgb_square_length(rgb_sub(moved, estimate.light)) /
                               square(light_level(moved) + light_level(estimate.light));
        const float score =
            half_widen(choices.scores[i]) - traits_penalty(traits, states[other].traits);
        const float weight = trusted_weight(score, rate * distance);
        lights = rgb_madd(light, weight, lights);
        tints = rgb_madd(tint, weight, tints);
        spread += distance;
    }
    estimate.light = rgb_quotient(rgb_mul(lights, own_tint), tints);
    if (gather == DENOISE_GATHERS - 1) {
        const float gain = 3.0f * squash(0.25f * half_widen(stage->gain)) / (sqrtf(spp) + 3.0f);
        estimate.light = rgb_scale(estimate.light, 1.0f + gain * spread / (spread + EVEN_SPREAD));
    }
    window->estimates[gather % 2][own] = estimate;
}
