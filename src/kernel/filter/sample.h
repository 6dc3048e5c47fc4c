/* What the filter reads of one pixel of the film. */
#pragma once

#include "kernel/film/matte.h"
#include "kernel/filter/denoise.h"
#include "kernel/filter/network.h"
#include "math/vec.h"

#define DENOISE_CEILING 64.0f /* Bounds what is transformed, so that float32 is enough. */

/* The network takes a transparent background for a sky this bright. Against black it would smooth
 * the coverage of edges, and colour would no longer match alpha. */
#define DENOISE_BACKDROP 0.5f

/* Means of the samples. Light is in units of the frame's white. */
typedef struct DenoiseSample {
    Rgb colour;  /* Scattered light. */
    float noise; /* One draw of the error in its grey, from the halves. 0 with only one half. */
    Rgb direct;  /* Only as a guide: it includes the backdrop. */
    Rgb albedo;
    Vec3 normal;
    float depth;
} DenoiseSample;

typedef struct PixelPlace {
    int x, y;
} PixelPlace;

/* Neighbours are numbered in rows, from the top left, and stop at the border of `area`. */
INLINE PixelPlace neighbour_within(Rect area, int x, int y, int index, int stride) {
    const int cell = index + (index >= DENOISE_NEIGHBOURS / 2);
    const PixelPlace place = {
        clamp_int(x + stride * (cell % 3 - 1), area.x, area.x + area.width - 1),
        clamp_int(y + stride * (cell / 3 - 1), area.y, area.y + area.height - 1)};
    return place;
}

/* The matte passes for light on a grey floor, with the colour's normal and depth. */
INLINE void sample_take_matte(DenoiseSample *sample, const FilmMatte *matte, float even, float odd,
                              float alpha) {
    const float gap = rgb_mean(rgb_sub(matte_picture(matte, HALF_EVEN, even, alpha),
                                       matte_picture(matte, HALF_ODD, odd, alpha)));
    sample->colour = matte_picture(matte, HALVES_BOTH, even + odd, alpha);
    sample->noise = gap * sqrtf(fabsf(even * odd)) * film_inverse_weight(even + odd);
    sample->direct = rgb_grey(0.0f);
    sample->albedo = rgb_grey(sample->colour.b * (0.5f / MATTE_BASE));
}

INLINE DenoiseSample sample_read(const DenoiseJob *job, int x, int y) {
    const size_t index = rect_index(job->film.area, x, y);
    const FilmLight *light = &job->film.light[index];
    const FilmGuides *guides = &job->film.guides[index];
    const uint32_t spp = film_pixel_spp(&job->film, job->spp, x, y);
    const float even = film_half_weight(light, spp, 0);
    const float odd = film_half_weight(light, spp, 1);
    const float weight = even + odd;
    const float gap = rgb_mean(rgb_sub(film_mean(light->scattered[0], even * job->white),
                                       film_mean(light->scattered[1], odd * job->white)));
    const Rgb normal = film_mean(guides->normal, weight);
    DenoiseSample sample = {
        .colour = rgb_add(film_mean(light->scattered[0], weight * job->white),
                          film_mean(light->scattered[1], weight * job->white)),
        .noise = gap * sqrtf(fabsf(even * odd)) * film_inverse_weight(weight),
        .direct = rgb_madd(rgb_grey(DENOISE_BACKDROP), 1.0f - film_alpha(light, weight),
                           film_mean(light->direct, weight * job->white)),
        .albedo = film_mean(guides->albedo, weight),
        .normal = vec3(normal.r, normal.g, normal.b),
        .depth = (float)guides->depth * film_inverse_weight(weight) * (1.0f / FILM_ONE),
    };
    if (job->signal == DENOISE_MATTE) {
        sample_take_matte(&sample, &job->film.matte[index], even, odd, film_alpha(light, weight));
    }
    return sample;
}

/* The finished pixel, given its scattered light in units of white. */
INLINE Rgb sample_compose(const DenoiseJob *job, int x, int y, Rgb scattered) {
    if (job->signal == DENOISE_MATTE) {
        return rgb(max_float(scattered.r, 0.0f), max_float(scattered.g, 0.0f),
                   max_float(scattered.b, 0.0f));
    }
    const FilmLight *light = &job->film.light[rect_index(job->film.area, x, y)];
    const uint32_t spp = film_pixel_spp(&job->film, job->spp, x, y);
    const float weight = film_half_weight(light, spp, 0) + film_half_weight(light, spp, 1);
    const Rgb sum = rgb_madd(scattered, job->white, film_mean(light->direct, weight));
    return rgb(max_float(sum.r, 0.0f), max_float(sum.g, 0.0f), max_float(sum.b, 0.0f));
}

/* A brightness that is safe to divide by. */
INLINE float light_level(Rgb colour) {
    return max_float(rgb_mean(colour), 0.0f) + DENOISE_DARK;
}

/* The share of a colour that lies under the ceiling. */
INLINE float light_kept(Rgb colour) {
    const float brightness = rgb_mean(rgb(fabsf(colour.r), fabsf(colour.g), fabsf(colour.b)));
    return brightness > DENOISE_CEILING ? DENOISE_CEILING / brightness : 1.0f;
}

/* Light above the ceiling goes round the filter, if both halves or two neighbours bear it out.
 * Otherwise it is a firefly, and is dropped. */
OUTLINE Rgb sample_excess(const DenoiseJob *job, int x, int y) {
    const DenoiseSample own = sample_read(job, x, y);
    float brightest = 0.0f, second = 0.0f;
    NO_UNROLL
    for (int i = 0; i < DENOISE_NEIGHBOURS; i++) {
        const PixelPlace place = neighbour_within(job->film.area, x, y, i, 1);
        const float other = rgb_mean(sample_read(job, place.x, place.y).colour);
        second = max_float(second, min_float(other, brightest));
        brightest = max_float(brightest, other);
    }
    const bool has_halves = film_pixel_spp(&job->film, job->spp, x, y) > 1;
    const float agreed = has_halves ? rgb_mean(own.colour) - fabsf(own.noise) : 0.0f;
    const float kept = light_kept(own.colour);
    const float trust = saturate_float(4.0f * max_float(agreed, second) * kept / DENOISE_CEILING);
    return rgb_scale(own.colour, (1.0f - kept) * square(trust));
}
