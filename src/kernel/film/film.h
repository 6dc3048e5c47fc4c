/* Adds a path's results to its pixel. A pixel's samples travel side by side on a GPU, so its sums
 * are crowded. */
#pragma once

#include "kernel/path/path.h"

/* A sample's direct and scattered light are capped apart, each a rounding short of half. */
#define FILM_MAX_PART (0.4999f * FILM_MAX_SAMPLE)

INLINE size_t path_film_index(const Film *film, const Path *path) {
    CHECK_PIXEL(film, film->area, pixel_x(path->pixel), pixel_y(path->pixel));
    const int row = pixel_y(path->pixel) - film->area.y;
    return (size_t)row * (size_t)film->area.width + (size_t)(pixel_x(path->pixel) - film->area.x);
}

/* `value` must be finite and within FILM_MAX_SAMPLE. */
INLINE int64_t path_fixed_point(const Path *path, float value) {
    return llrintf(value * (path->sample & PATH_NEGATIVE ? -FILM_ONE : FILM_ONE));
}

INLINE void film_add_guide(int64_t sums[3], const Path *path, Vec3 value) {
    atomic_add_crowded(&sums[0], path_fixed_point(path, value.x));
    atomic_add_crowded(&sums[1], path_fixed_point(path, value.y));
    atomic_add_crowded(&sums[2], path_fixed_point(path, value.z));
}

/* What brings the largest of a sample's CIE X, Y and Z within `limit`. */
INLINE float film_limit_factor(Rgb radiance, float limit) {
    const Vec3 c = vec3(radiance.r, radiance.g, radiance.b);
    const float largest = vec3_largest(vec3(vec3_dot(c, vec3(0.412391f, 0.357584f, 0.180481f)),
                                            vec3_dot(c, vec3(0.212639f, 0.715169f, 0.072192f)),
                                            vec3_dot(c, vec3(0.019331f, 0.119195f, 0.950532f))));
    return largest > limit ? limit / largest : 1.0f;
}

INLINE void film_add_radiance(const PathContext *context, int64_t sums[3], const Path *path,
                              Rgb radiance) {
    const float limit = context->settings->max_component;
    const float largest = rgb_largest(rgb(fabsf(radiance.r), fabsf(radiance.g), fabsf(radiance.b)));
    if (!isfinite(radiance.r + radiance.g + radiance.b)) {
        atomic_add(&context->counts->discarded_samples, 1);
    } else if (largest > 0.0f) {
        float scale = context->settings->exposure;
        if (limit < INFINITY) {
            scale *= film_limit_factor(radiance, limit);
        }
        if (largest * scale > FILM_MAX_PART) {
            scale = FILM_MAX_PART / largest;
            atomic_add(&context->counts->discarded_samples, 1);
        }
        atomic_add_crowded(&sums[0], path_fixed_point(path, radiance.r * scale));
        atomic_add_crowded(&sums[1], path_fixed_point(path, radiance.g * scale));
        atomic_add_crowded(&sums[2], path_fixed_point(path, radiance.b * scale));
    }
}

/* Light that the camera sees itself. `max_component` limits a sample as a whole, so with one the
 * light stays in the path; it is then too dim to trouble the filter. */
INLINE void path_add_direct(const PathContext *context, Path *path, Rgb radiance) {
    if (context->settings->max_component < INFINITY) {
        path->radiance = rgb_add(path->radiance, radiance);
    } else {
        FilmLight *pixel = &context->film->light[path_film_index(context->film, path)];
        film_add_radiance(context, pixel->direct, path, radiance);
    }
}

INLINE void path_add_transparency(const PathContext *context, const Path *path) {
    FilmLight *pixel = &context->film->light[path_film_index(context->film, path)];
    atomic_add_crowded(&pixel->background, path->sample & PATH_NEGATIVE ? -1 : 1);
}

/* Does nothing once the path has its guides. The flag implies the plane, but the static analyser
 * cannot follow a path far enough to know it. */
INLINE void path_add_guides(const PathContext *context, Path *path, Rgb albedo, Vec3 normal) {
    if (path->sample & PATH_NEEDS_GUIDES && context->film->guides) {
        FilmGuides *pixel = &context->film->guides[path_film_index(context->film, path)];
        const Rgb seen = rgb_saturate(rgb_mul(rgb_scale(path->beta, path->eta_scale), albedo));
        film_add_guide(pixel->albedo, path, vec3(seen.r, seen.g, seen.b));
        film_add_guide(pixel->normal, path, normal);
        path->sample &= ~(uint32_t)PATH_NEEDS_GUIDES;
    }
}

/* Does nothing past the first scattering. */
INLINE void path_add_depth(const PathContext *context, const Path *path, float distance) {
    if (path->depth == 0 && path->sample & PATH_NEEDS_GUIDES && context->film->guides) {
        FilmGuides *pixel = &context->film->guides[path_film_index(context->film, path)];
        const float depth = distance / context->settings->depth_scale;
        atomic_add_crowded(&pixel->depth, path_fixed_point(path, min_float(depth, FILM_MAX_PART)));
    }
}

INLINE FilmMatte *path_matte(const PathContext *context, const Path *path) {
    return &context->film->matte[path_film_index(context->film, path)];
}

INLINE void path_add_matte(int64_t *sum, const Path *path, float value) {
    if (isfinite(value) && value != 0.0f) {
        atomic_add(sum, path_fixed_point(path, clamp_float(value, -FILM_MAX_PART, FILM_MAX_PART)));
    }
}

INLINE void path_add_scattered(const PathContext *context, const Path *path) {
    FilmLight *pixel = &context->film->light[path_film_index(context->film, path)];
    film_add_radiance(context, pixel->scattered[path_half(path)], path, path->radiance);
}

/* The last stage of every path. */
INLINE void path_finish(Features features, const PathContext *context, const Path *path) {
    if (path_has(features, path, PATH_PROBES_SHADOW)) {
        path_add_matte(&path_matte(context, path)->lost[path_half(path)], path,
                       -rgb_mean(path->radiance) * context->settings->exposure);
    } else {
        path_add_scattered(context, path);
    }
    if (path->sample & PATH_NEGATIVE) {
        FilmLight *pixel = &context->film->light[path_film_index(context->film, path)];
        atomic_add(&pixel->negatives[path_half(path)], 1);
    }
}
