/* Writes the film out as images. Both devices compile it. */
#pragma once

#include "kernel/film/film_mean.h"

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
