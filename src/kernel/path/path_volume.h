/* A path's flight through its medium, and the light that it gathers on the way. */
#pragma once

#include "kernel/medium/volume_guides.h"
#include "kernel/path/path_light.h"

/* The camera's own rays show their noise most, and are the fewest. */
#define CAMERA_COLLISIONS 24.0f
#define GLOW_COLLISIONS 4.0f
#define FLIGHT_ROULETTE 0.1f

INLINE bool medium_has_volume(Features features, const SceneView *scene, uint32_t medium) {
    return features & FEATURE_GRID_MEDIA && AT(scene->media, medium).kind != MEDIUM_PLAIN;
}

/* As in pbrt, a ray that may scatter no more gathers no light from a medium. */
INLINE void path_add_glow(const PathContext *context, Path *path, Rgb radiance) {
    if (path->depth < context->settings->max_depth && !rgb_is_black(radiance)) {
        path_add_light(context, path, radiance);
    }
}

/* The guides of the first surface along a ray, as far as they are known without shading it. */
typedef struct Backdrop {
    Rgb albedo;
    Vec3 normal;
    float distance;
} Backdrop;

INLINE Backdrop backdrop_find(Features features, const PathContext *context, const Path *path) {
    const SceneView *scene = context->scene;
    const float time = path_time(features, context->settings, path);
    const bool sky_is_white =
        path->depth > 0 || background_is_filtered(features, context->settings);
    Backdrop backdrop = {rgb_grey(sky_is_white ? 1.0f : 0.0f), vec3(0.0f, 0.0f, 0.0f), 0.0f};
    for (Ray ray = path->ray;;) {
        const Hit hit = scene_intersect(features, scene, &ray, RAY_SCATTERED, time);
        if (hit.primitive == NO_INDEX) {
            return backdrop;
        }
        if (!tag_is_crossable(features, scene_primitive(features, scene, hit)->rows[0].tag)) {
            const SurfaceHit reached = surface_at(features, scene, &ray, hit, time);
            const uint32_t material = AT(scene->surfaces, reached.surface).material;
            const Input colour = AT(scene->shading.materials, material).colour;
            backdrop.albedo =
                rgb_saturate(rgb_scale(colour.value, colour.texture == NO_INDEX ? 1.0f : 0.5f));
            backdrop.normal = vec3_face(reached.point.shading_normal, vec3_negate(ray.direction));
            backdrop.distance = hit.t;
            return backdrop;
        }
        ray.t_min = hit.t;
    }
}

/* Adds the volume's share of the guides. The rest comes from behind it if the flight gets there,
 * so the backdrop is added too, as a control variate that takes out the noise of that choice.
 * `passed` is the flight's weight, or black if it scatters. */
OUTLINE void path_add_volume_guides(Features features, PathContext context, Path path, Ray segment,
                                    Rgb passed, float u) {
    const VolumeGuides own = volume_guides(context.scene, &AT(context.scene->media, path.medium),
                                           segment, u, context.settings->exposure);
    const Backdrop backdrop = backdrop_find(features, &context, &path);
    const float missing = rgb_mean(own.clear) - (rgb_is_black(passed) ? 0.0f : 1.0f);
    const Rgb albedo = rgb_add(own.albedo, rgb_mul(backdrop.albedo, rgb_sub(own.clear, passed)));
    const Rgb seen = rgb_mul(rgb_saturate(rgb_scale(path.beta, path.eta_scale)), albedo);
    FilmGuides *pixel = &context.film->guides[path_film_index(context.film, &path)];
    film_add_guide(pixel->albedo, &path, vec3(seen.r, seen.g, seen.b));
    film_add_guide(pixel->normal, &path, vec3_madd(backdrop.normal, missing, own.normal));
    const float distance = fmaf(missing, backdrop.distance, own.distance);
    path_add_depth(&context, &path,
                   max_float(distance, -FILM_MAX_PART * context.settings->depth_scale));
}

INLINE FreeFlight path_track(Features features, const PathContext *context, Path *path,
                             const Sampler *sampler, Ray segment, Vec2 u) {
    const SceneView *scene = context->scene;
    const Medium *medium = &AT(scene->media, path->medium);
    const bool glows = !rgb_is_black(AT(scene->volumes, medium->volume).emission);
    const bool is_camera_ray = path->depth == 0;
    const Vec2 seed = sampler_plain(sampler, DIMENSION_MEDIUM);
    const FlightRequest request = {
        .segment = segment,
        .beta = path->beta,
        .u = u,
        .stream = hash_combine(hash_mix(float_bits(seed.x)), float_bits(seed.y)),
        .fewest_collisions = is_camera_ray ? CAMERA_COLLISIONS
                             : glows       ? GLOW_COLLISIONS
                                           : 0.0f,
        /* Alpha counts the rays that get through, so what is absorbed has to end them. */
        .roulette = is_camera_ray && context->settings->transparent ? 1.0f : FLIGHT_ROULETTE,
    };
    const VolumeFlight result = volume_sample_flight(scene, medium, request);
    path->sample |= result.is_random ? PATH_THROUGH_FOG : 0;
    path_add_glow(context, path, result.emitted);
    if (result.is_random && path->sample & PATH_NEEDS_GUIDES) {
        const Rgb passed = result.flight.scatters ? rgb_grey(0.0f) : result.flight.weight;
        path_add_volume_guides(features, *context, *path, segment, passed, u.x);
        path->sample &= rgb_is_black(passed) ? ~(uint32_t)PATH_NEEDS_GUIDES : ~0U;
    }
    return result.flight;
}

INLINE FreeFlight path_fly(Features features, const PathContext *context, Path *path,
                           const Sampler *sampler, Ray segment) {
    const SceneView *scene = context->scene;
    const Medium *medium = &AT(scene->media, path->medium);
    const Vec2 u = sampler_stratified(sampler, DIMENSION_MEDIUM);
    if (features & FEATURE_GRID_MEDIA && medium_varies(medium)) {
        return path_track(features, context, path, sampler, segment, u);
    }
    path->sample |= PATH_THROUGH_FOG;
    if (medium_has_volume(features, scene, path->medium)) {
        path_add_glow(context, path, medium_even_glow(scene, medium, segment));
    }
    return medium_sample_free_flight(medium, segment, path->beta, u);
}
