/* Writes the film out as images. Both devices compile it. */
#pragma once

#include "kernel/film/lamp_edge.h"
#include "kernel/film/matte.h"
#include "math/affine.h"
#include "tessera/tessera.h"

#define DEVELOP_MOST_ERROR 4.0f /* So that no one pixel steers a frame. */

/* Images of the crop, in the memory of one device. */
typedef struct DevelopTarget {
    float *layers[TESSERA_LAYER_COUNT]; /* NULL if the frame has no such layer. */
    int64_t *shows_scene; /* Set once a pixel is found to hold more than background. */
    Rect crop;
    uint32_t spp;
    float light_unit, depth_scale; /* What 1 in the film stands for. */
    bool transparent;              /* The colour has a fourth channel. */
    /* Errors are relative to light, but never to less than these: the screen's, and the filter's.
     */
    float dark, filter_dark;
    float white; /* The frame's typical bright value, in the film. */
    bool balances_white;
    Affine white_balance;
    Affine normals_to_pose;
    float depth_to_pose;
    Vec3 origin; /* The world's, in the coordinates that users see. */
} DevelopTarget;

/* A rectangle to develop, and the part of it that has been through the filter. */
typedef struct DevelopPatch {
    Rect area, filtered_area;
    Rgb *filtered; /* Rows of `filtered_area`; then as many of the matte, if there is one. */
    float *errors; /* Rows of `filtered_area`, as DenoiseJob gives them. */
} DevelopPatch;

INLINE void rgb_store(float *values, Rgb value) {
    values[0] = value.r;
    values[1] = value.g;
    values[2] = value.b;
}

INLINE void layer_store_rgb(const DevelopTarget *target, TesseraLayer layer, size_t pixel,
                            Rgb value) {
    if (target->layers[layer]) {
        rgb_store(target->layers[layer] + 3 * pixel, value);
    }
}

INLINE void layer_store_float(const DevelopTarget *target, TesseraLayer layer, size_t pixel,
                              float value) {
    if (target->layers[layer]) {
        target->layers[layer][pixel] = value;
    }
}

/* From the film's light to the picture's. */
INLINE Rgb develop_light(const DevelopTarget *target, Rgb light) {
    if (target->balances_white) {
        const Vec3 c = affine_vector(&target->white_balance, vec3(light.r, light.g, light.b));
        light = rgb(c.x, c.y, c.z);
    }
    return rgb_scale(light, target->light_unit);
}

INLINE void develop_guides(const DevelopTarget *target, size_t pixel, const FilmGuides *guides,
                           float weight) {
    layer_store_rgb(target, TESSERA_LAYER_GUIDE_ALBEDO, pixel, film_mean(guides->albedo, weight));
    layer_store_rgb(target, TESSERA_LAYER_GUIDE_NORMAL, pixel, film_mean(guides->normal, weight));
    layer_store_float(target, TESSERA_LAYER_GUIDE_DISTANCE, pixel,
                      (float)guides->depth * film_inverse_weight(weight) *
                          (target->depth_scale / FILM_ONE));
}

INLINE bool film_shows_scene(const Film *film, size_t pixel, bool transparent, float weight) {
    const FilmLight *light = &film->light[pixel];
    if (transparent) {
        return film_alpha(light, weight) > 0.0f;
    }
    return film->guides ? film->guides[pixel].depth != 0
                        : !rgb_is_black(rgb_add(film_mean(light->scattered[0], 1.0f),
                                                film_mean(light->scattered[1], 1.0f)));
}

INLINE float develop_alpha(const Film *film, const DevelopPatch *patch, int x, int y,
                           float weight) {
    const size_t from = rect_index(film->area, x, y);
    const float alpha = film_alpha(&film->light[from], weight);
    if (!film->matte) {
        return alpha;
    }
    const Rect area = patch->filtered_area;
    const Rgb raw = matte_picture(&film->matte[from], HALVES_BOTH, weight, alpha);
    const Rect both = {area.x, area.y, area.width, 2 * area.height};
    return matte_alpha(
        &film->matte[from], alpha, raw,
        rect_holds(area, x, y) ? patch->filtered[rect_index(both, x, y + area.height)] : raw);
}

INLINE Rgb develop_filtered(const Film *film, const DevelopTarget *target,
                            const DevelopPatch *patch, int x, int y, float weight) {
    const Rgb filtered = patch->filtered[rect_index(patch->filtered_area, x, y)];
    /* Against a transparent background, colour has to keep matching alpha. */
    if (!(target->white > 0.0f) ||
        film_alpha(&film->light[rect_index(film->area, x, y)], weight) < 1.0f) {
        return filtered;
    }
    const LampSite site = {film, target->spp, target->white, x, y};
    return rgb_add(filtered, lamp_edge_correction(&site));
}

/* The expected (x - r)^2 / (r^2 + dark^2), as a mean of the channels. */
INLINE float develop_error(const DevelopTarget *target, const DevelopPatch *patch, int x, int y,
                           Rgb shown, Rgb variance) {
    const float dark = square(target->dark);
    if (rect_holds(patch->filtered_area, x, y)) {
        const float light = square(rgb_mean(shown));
        return patch->errors[rect_index(patch->filtered_area, x, y)] *
               ((light + square(target->filter_dark)) / (light + dark));
    }
    return rgb_mean(rgb(variance.r / (square(shown.r) + dark),
                        variance.g / (square(shown.g) + dark),
                        variance.b / (square(shown.b) + dark)));
}

/* Returns whether the pixel holds more than background. */
INLINE bool develop_pixel(const Film *film, const DevelopTarget *target, const DevelopPatch *patch,
                          int x, int y) {
    const size_t from = rect_index(film->area, x, y);
    const size_t to = rect_index(target->crop, x, y);
    const FilmLight *light = &film->light[from];
    const uint32_t spp = film_pixel_spp(film, target->spp, x, y);
    const float even_weight = film_half_weight(light, spp, 0);
    const float odd_weight = film_half_weight(light, spp, 1);
    const float weight = even_weight + odd_weight;
    const Rgb raw = film_raw_colour(light, weight);
    const Rgb shown = rect_holds(patch->filtered_area, x, y)
                          ? develop_filtered(film, target, patch, x, y, weight)
                          : raw;

    float *colour = target->layers[TESSERA_LAYER_COLOR] + (target->transparent ? 4 : 3) * to;
    rgb_store(colour, develop_light(target, shown));
    if (target->transparent) {
        colour[3] = develop_alpha(film, patch, x, y, weight);
    }
    layer_store_rgb(target, TESSERA_LAYER_RAW, to, develop_light(target, raw));
    const Rgb deviation = film_deviation(light, even_weight, odd_weight);
    const Rgb developed = develop_light(target, deviation);
    layer_store_rgb(target, TESSERA_LAYER_VARIANCE, to, rgb_mul(developed, developed));
    layer_store_float(target, TESSERA_LAYER_SAMPLES, to, (float)spp);
    if (target->layers[TESSERA_LAYER_ERROR]) {
        const float error =
            develop_error(target, patch, x, y, shown, rgb_mul(deviation, deviation));
        target->layers[TESSERA_LAYER_ERROR][to] = min_float(error, DEVELOP_MOST_ERROR);
    }
    if (film->guides) {
        develop_guides(target, to, &film->guides[from], weight);
    }
    return film_shows_scene(film, from, target->transparent, weight);
}
