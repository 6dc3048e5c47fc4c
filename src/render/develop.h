/* Turns the film's integer sums into pixels. Both devices compile it. */
#pragma once

#include "transport/film_types.h"
#include "transport/rgb.h"

typedef enum Layer {
    LAYER_COLOUR,
    LAYER_RAW,
    LAYER_ALBEDO,
    LAYER_NORMAL,
    LAYER_DEPTH,
    LAYER_VARIANCE,
    LAYER_COUNT,
} Layer;

/* Images of the crop, in the memory of one device. All but the colour are NULL without AOVs. */
typedef struct DevelopTarget {
    float *layers[LAYER_COUNT];
    Rect crop;
    uint32_t spp;
    float depth_scale;
    bool transparent; /* The colour has a fourth channel. */
} DevelopTarget;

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

/* Of the mean of the scattered light, from the gap between the halves. 0 with only one half. */
INLINE Rgb film_variance(const FilmLight *light, float even_weight, float odd_weight) {
    const Rgb gap = rgb_sub(film_mean(light->scattered[0], even_weight),
                            film_mean(light->scattered[1], odd_weight));
    const float share = square(film_inverse_weight(even_weight + odd_weight));
    return rgb_scale(rgb_mul(gap, gap), fabsf(even_weight * odd_weight) * share);
}

INLINE void develop_store(float *values, Rgb value) {
    values[0] = value.r;
    values[1] = value.g;
    values[2] = value.b;
}

INLINE void develop_guides(const DevelopTarget *target, size_t pixel, const FilmGuides *guides,
                           float weight) {
    develop_store(target->layers[LAYER_ALBEDO] + 3 * pixel, film_mean(guides->albedo, weight));
    develop_store(target->layers[LAYER_NORMAL] + 3 * pixel, film_mean(guides->normal, weight));
    target->layers[LAYER_DEPTH][pixel] =
        (float)guides->depth * film_inverse_weight(weight) * (target->depth_scale / FILM_ONE);
}

/* `index` counts the pixels of `patch` in rows, as does `filtered`, which is NULL without a filter.
 */
INLINE void develop_pixel(const Film *film, const DevelopTarget *target, Rect patch,
                          const Rgb *filtered, int index) {
    const int x = patch.x + index % patch.width;
    const int y = patch.y + index / patch.width;
    const size_t from = (size_t)(y - film->area.y) * film->area.width + (x - film->area.x);
    const size_t to = (size_t)(y - target->crop.y) * target->crop.width + (x - target->crop.x);
    const FilmLight *light = &film->light[from];
    const float even_weight = film_half_weight(light, target->spp, 0);
    const float odd_weight = film_half_weight(light, target->spp, 1);
    const float weight = even_weight + odd_weight;
    const Rgb raw = film_raw_colour(light, weight);

    float *colour = target->layers[LAYER_COLOUR] + (target->transparent ? 4 : 3) * to;
    develop_store(colour, filtered ? filtered[index] : raw);
    if (target->transparent) {
        colour[3] = film_alpha(light, weight);
    }
    if (target->layers[LAYER_RAW]) {
        develop_store(target->layers[LAYER_RAW] + 3 * to, raw);
        develop_store(target->layers[LAYER_VARIANCE] + 3 * to,
                      film_variance(light, even_weight, odd_weight));
        develop_guides(target, to, &film->guides[from], weight);
    }
}
