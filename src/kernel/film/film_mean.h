/* A pixel's values, from the film's integer sums. */
#pragma once

#include "kernel/checked.h"
#include "kernel/film/film_types.h"
#include "math/rgb.h"

/* `x` and `y` are in the full frame. */
INLINE size_t rect_index(Rect rect, int x, int y) {
    CHECK_PIXEL(film or patch, rect, x, y);
    return (size_t)(y - rect.y) * rect.width + (x - rect.x);
}

INLINE bool rect_holds(Rect rect, int x, int y) {
    return x >= rect.x && y >= rect.y && x < rect.x + rect.width && y < rect.y + rect.height;
}

/* The sum of the weights of one half's samples. */
INLINE float film_half_weight(const FilmLight *light, uint32_t spp, int half) {
    return (float)((int64_t)((spp + 1 - (uint32_t)half) / 2) - 2 * light->negatives[half]);
}

/* Negative lobes can cancel every sample, which leaves a pixel black. */
INLINE float film_inverse_weight(float weight) {
    return weight != 0.0f ? 1.0f / weight : 0.0f;
}

INLINE Rgb film_mean(const int64_t sums[3], float weight) {
    const float scale = film_inverse_weight(weight) * (1.0f / FILM_ONE);
    return rgb_scale(rgb((float)sums[0], (float)sums[1], (float)sums[2]), scale);
}

INLINE Rgb film_raw_colour(const FilmLight *light, float weight) {
    int64_t sums[3];
    for (int c = 0; c < 3; c++) {
        sums[c] = light->scattered[0][c] + light->scattered[1][c] + light->direct[c];
    }
    return film_mean(sums, weight);
}

/* Exactly 0 and 1 where the samples agree, however division rounds. */
INLINE float film_alpha(const FilmLight *light, float weight) {
    const float covered = weight - (float)light->background;
    return light->background == 0 ? 1.0f : saturate_float(covered * film_inverse_weight(weight));
}

/* The standard error of the mean of the scattered light, with a sign: it is from the gap between
 * the halves. 0 with only one half. */
INLINE Rgb film_deviation(const FilmLight *light, float even_weight, float odd_weight) {
    const Rgb gap = rgb_sub(film_mean(light->scattered[0], even_weight),
                            film_mean(light->scattered[1], odd_weight));
    return rgb_scale(gap, sqrtf(fabsf(even_weight * odd_weight)) *
                              film_inverse_weight(even_weight + odd_weight));
}
