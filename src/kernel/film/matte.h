/* Alpha where there is a shadow floor, or glass that shows the background. */
#pragma once

#include "kernel/film/film_mean.h"

#define MATTE_MOST_LIGHT 1.5f  /* On the floor, over what it would get alone. More is a firefly. */
#define SHADOW_FAINTEST 0.015f /* Anything fainter is no shadow, so that the floor ends clean. */

/* The filter smooths by relative noise, so the picture of the matte is nearly black where clear. */
#define MATTE_BASE 0.05f

typedef enum FilmHalves {
    HALF_EVEN = 1,
    HALF_ODD = 2,
    HALVES_BOTH = HALF_EVEN | HALF_ODD,
} FilmHalves;

INLINE float halves_sum(const int64_t sums[2], FilmHalves halves) {
    return (float)((halves & HALF_EVEN ? sums[0] : 0) + (halves & HALF_ODD ? sums[1] : 0));
}

/* The matte as a picture that the filter can clean. Each channel has MATTE_BASE times the share of
 * the pixel that is not opaque. Green adds what glass holds back, and red the shadow. The filter
 * treats channels alike, so they stay equal where nothing is in the way, and their ratios are free
 * of its bias. `alpha` is `film_alpha`, and `weight` that of the samples in `halves`. */
INLINE Rgb matte_picture(const FilmMatte *matte, FilmHalves halves, float weight, float alpha) {
    const float scale = film_inverse_weight(weight) * (1.0f / FILM_ONE);
    const float unshadowed = halves_sum(matte->unshadowed, halves);
    const float shadow = unshadowed > 0.0f ? halves_sum(matte->lost, halves) / unshadowed : 0.0f;
    const float dimming = clamp_float(shadow, 1.0f - MATTE_MOST_LIGHT, 1.0f);
    const float glass = halves_sum(matte->glass, halves) * scale;
    const float base = MATTE_BASE * (1.0f - alpha + glass);
    return rgb(fmaf(halves_sum(matte->floor, halves) * scale, dimming, base),
               base + (glass - halves_sum(matte->clear, halves) * scale), base);
}

/* What a channel stands for, as a share of what is not opaque. */
INLINE float matte_share(float channel, float base) {
    return base > 0.0f ? saturate_float(MATTE_BASE * (channel - base) / base) : 0.0f;
}

/* `clean` is `raw` after the filter, or `raw` itself. Edges have no noise to speak of, and are
 * taken from `raw`. */
INLINE float matte_alpha(const FilmMatte *matte, float alpha, Rgb raw, Rgb clean) {
    const bool has_glass = halves_sum(matte->glass, HALVES_BOTH) != 0.0f;
    const bool has_floor = halves_sum(matte->floor, HALVES_BOTH) != 0.0f;
    const float held = has_glass ? matte_share(clean.g, clean.b) : 0.0f;
    const float shadow = has_floor ? matte_share(clean.r, clean.b) : 0.0f;
    const float covering =
        saturate_float(held + max_float(shadow - SHADOW_FAINTEST, 0.0f) / (1.0f - SHADOW_FAINTEST));
    const float open = has_glass ? raw.b / MATTE_BASE : 1.0f - alpha;
    return saturate_float(fmaf(open, covering, 1.0f - open));
}
