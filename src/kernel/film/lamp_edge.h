/* Smooths the fringe of a bright lamp. Light seen directly goes round the filter, and one sample of
 * a lamp can turn a pixel white, so its outline would be ragged. A fringe pixel holds next to none
 * of the lamp's light, so it can take the mean along the outline of what a display would show. */
#pragma once

#include "kernel/film/film_mean.h"
#include "math/vec.h"

#define LAMP_LEAST_LIGHT 3.0f     /* In units of the frame's white. */
#define LAMP_FRINGE_SHARE 0.125f  /* Of the brightest pixel near by. */
#define LAMP_LEAST_COHERENCE 0.7f /* Corners and specks have no one direction, and are kept. */
#define LAMP_RAGGED_STEP 0.25f    /* What one sample must add to a pixel to show. */

enum {
    LAMP_REACH = 2, /* In pixels. */
    LAMP_SIDE = 2 * LAMP_REACH + 1,
};

/* A pixel of a film, and what is needed to read round it. */
typedef struct LampSite {
    const Film *film;
    uint32_t spp;
    float white;
    int x, y;
} LampSite;

/* In units of white. The film holds the filter's halo, so only the frame's border is met. */
INLINE Rgb lamp_light(const LampSite *site, int right, int down) {
    const Rect area = site->film->area;
    const int x = clamp_int(site->x + right, area.x, area.x + area.width - 1);
    const int y = clamp_int(site->y + down, area.y, area.y + area.height - 1);
    const FilmLight *light = &site->film->light[rect_index(area, x, y)];
    const uint32_t spp = film_pixel_spp(site->film, site->spp, x, y);
    const float weight = film_half_weight(light, spp, 0) + film_half_weight(light, spp, 1);
    return film_mean(light->direct, weight * site->white);
}

/* Into [0, 1), by the brightest channel. */
INLINE Rgb lamp_compressed(const LampSite *site, int right, int down) {
    const Rgb light = lamp_light(site, right, down);
    return rgb_scale(light, 1.0f / (1.0f + max_float(rgb_largest(light), 0.0f)));
}

/* 0 outside a fringe. It fades as samples grow many, so that the picture converges. */
INLINE float lamp_fringe_strength(const LampSite *site) {
    const float brightest = max_float(
        max_float(rgb_largest(lamp_light(site, -1, 0)), rgb_largest(lamp_light(site, 1, 0))),
        max_float(rgb_largest(lamp_light(site, 0, -1)), rgb_largest(lamp_light(site, 0, 1))));
    const bool is_fringe = brightest > LAMP_LEAST_LIGHT &&
                           rgb_largest(lamp_light(site, 0, 0)) < LAMP_FRINGE_SHARE * brightest;
    const float spp = (float)film_pixel_spp(site->film, site->spp, site->x, site->y);
    return is_fringe ? saturate_float(brightest / (spp * LAMP_RAGGED_STEP) - 0.25f) : 0.0f;
}

/* From the structure tensor. Its longer component is 1; it is zero if there is no one direction. */
INLINE Vec2 lamp_outline_direction(const LampSite *site) {
    float xx = 0.0f, xy = 0.0f, yy = 0.0f;
    NO_UNROLL
    for (int i = 0; i < LAMP_SIDE * LAMP_SIDE; i++) {
        const int right = i % LAMP_SIDE - LAMP_REACH, down = i / LAMP_SIDE - LAMP_REACH;
        const float dx = rgb_largest(lamp_compressed(site, right + 1, down)) -
                         rgb_largest(lamp_compressed(site, right - 1, down));
        const float dy = rgb_largest(lamp_compressed(site, right, down + 1)) -
                         rgb_largest(lamp_compressed(site, right, down - 1));
        xx = fmaf(dx, dx, xx);
        xy = fmaf(dx, dy, xy);
        yy = fmaf(dy, dy, yy);
    }
    const float gap = sqrtf(square(xx - yy) + 4.0f * square(xy));
    if (!(gap > LAMP_LEAST_COHERENCE * (xx + yy))) {
        return vec2(0.0f, 0.0f);
    }
    const float slope = -2.0f * xy / (fabsf(xx - yy) + gap);
    return yy > xx ? vec2(1.0f, slope) : vec2(slope, 1.0f);
}

/* What to add to the pixel, in the film's units. It reads LAMP_REACH + 1 pixels round it. */
INLINE Rgb lamp_edge_correction(const LampSite *site) {
    const float strength = lamp_fringe_strength(site);
    const Vec2 along = strength > 0.0f ? lamp_outline_direction(site) : vec2(0.0f, 0.0f);
    if (along.x == 0.0f && along.y == 0.0f) {
        return rgb_grey(0.0f);
    }
    Rgb mean = rgb_grey(0.0f);
    NO_UNROLL
    for (int step = -LAMP_REACH; step <= LAMP_REACH; step++) {
        /* One coordinate is whole, so two pixels are blended. */
        const float x = along.x * (float)step, y = along.y * (float)step;
        const Rgb tap = rgb_lerp(lamp_compressed(site, (int)floorf(x), (int)floorf(y)),
                                 lamp_compressed(site, (int)ceilf(x), (int)ceilf(y)),
                                 (x - floorf(x)) + (y - floorf(y)));
        mean = rgb_madd(tap, 1.0f / LAMP_SIDE, mean);
    }
    const Rgb smooth = rgb_scale(mean, 1.0f / max_float(1.0f - rgb_largest(mean), 0x1p-10f));
    return rgb_scale(rgb_sub(smooth, lamp_light(site, 0, 0)), strength * site->white);
}
