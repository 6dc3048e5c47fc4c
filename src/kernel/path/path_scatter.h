/* The stages that make rays: the camera, and scattering at a surface or in a medium. */
#pragma once

#include "kernel/camera.h"
#include "kernel/material/material.h"
#include "kernel/path/path_light.h"

/* Which rays a stage leaves to be traced. With neither, the path is ready to finish. */
typedef struct PathRays {
    bool onward, shadow;
} PathRays;

INLINE Path path_begin(const PathContext *context, uint32_t pixel, uint32_t sample) {
    const TraceSettings *settings = context->settings;
    const Sampler sampler = sampler_make(settings, pixel, sample, 0);
    const Vec2 u = sampler_stratified(&sampler, DIMENSION_PIXEL);
    bool negative = false;
    const float x = 0.5f + pixel_filter_sample(&settings->filter_x, u.x, &negative);
    const float y = 0.5f + pixel_filter_sample(&settings->filter_y, u.y, &negative);
    const Vec2 raster = vec2((float)pixel_x(pixel) + x, (float)pixel_y(pixel) + y);
    const Path path = {
        .ray = camera_ray(&settings->camera, raster, &sampler),
        .beta = rgb_grey(1.0f),
        .pdf = 0.0f,
        .radiance = rgb_grey(0.0f),
        .eta_scale = 1.0f,
        .pixel = pixel,
        .sample = sample | (negative ? PATH_NEGATIVE : 0) |
                  (context->film->guides ? PATH_NEEDS_GUIDES : 0),
        .normal = 0,
        .depth = 0,
        .medium = (uint16_t)settings->camera.medium,
    };
    return path;
}

/* A place where a path turns: on a surface, or in a medium if `surface` is NULL. */
typedef struct Scatterer {
    const Surface *surface;
    Vec3 position, normal;
    float margin;
    Bsdf bsdf;
    float g;
} Scatterer;

INLINE bool scatterer_in_medium(Features features, const Scatterer *at) {
    return features & FEATURE_SCATTERING && !at->surface;
}

INLINE BsdfValue scatterer_eval(Features features, const SceneView *scene, const Scatterer *at,
                                const Path *path, Vec3 wi) {
    if (!scatterer_in_medium(features, at)) {
        return bsdf_eval(features, &scene->shading, &at->bsdf, wi);
    }
    BsdfValue phase;
    phase.pdf = phase_eval(at->g, vec3_dot(path->ray.direction, wi));
    phase.value = rgb_grey(phase.pdf);
    return phase;
}

INLINE BsdfSample scatterer_sample(Features features, const SceneView *scene, const Scatterer *at,
                                   const Path *path, Vec2 u, float u_extra) {
    if (!scatterer_in_medium(features, at)) {
        return bsdf_sample(features, &scene->shading, &at->bsdf, u, u_extra);
    }
    BsdfSample phase;
    phase.wi = phase_sample(at->g, path->ray.direction, u);
    phase.weight = rgb_grey(1.0f);
    phase.pdf = phase_eval(at->g, vec3_dot(path->ray.direction, phase.wi));
    phase.eta = 1.0f;
    return phase;
}

INLINE uint16_t scatterer_medium_towards(Features features, const Scatterer *at, const Path *path,
                                         Vec3 direction) {
    return features & FEATURE_ABSORPTION && !scatterer_in_medium(features, at)
               ? medium_beyond(at->surface, at->normal, direction, path->medium)
               : path->medium;
}

/* Samples a light from the receiver in `path->normal`. False if it could add nothing. */
INLINE bool path_connect(Features features, const PathContext *context, const Path *path,
                         const Sampler *sampler, const Scatterer *at, Shadow *shadow) {
    const Receiver receiver = {at->position, normal_unpack(path->normal)};
    const LightSample light = light_sample(features, context->scene, receiver,
                                           sampler_stratified(sampler, DIMENSION_LIGHT),
                                           sampler_plain(sampler, DIMENSION_LIGHT_SPARE));
    if (rgb_is_black(light.weight)) {
        return false;
    }
    const BsdfValue scattered = scatterer_eval(features, context->scene, at, path, light.direction);
    const Rgb radiance = rgb_scale(rgb_mul(rgb_mul(path->beta, scattered.value), light.weight),
                                   mis_weight(light.pdf, scattered.pdf));
    const Vec3 origin = position_lift(at->position, at->normal, at->margin, light.direction);
    const Vec3 span = vec3_sub(light.end, origin);
    shadow->ray = features & FEATURE_FAR_LIGHTS && light.is_far
                      ? ray_make(origin, light.direction, RAY_FAR)
                      : ray_make(origin, vec3_normalize(span), vec3_length(span));
    shadow->light.radiance = clamp_indirect(context->settings, radiance, path->depth + 1U);
    shadow->light.medium = scatterer_medium_towards(features, at, path, light.direction);
    return !rgb_is_black(radiance) && shadow->ray.t_max > 0.0f;
}

/* Chosen by measuring error times time: see docs/performance.md. */
#define ROULETTE_GAIN 1.5f

/* Russian roulette. Under a sky the first scattered ray gathers direct light, so it is spared. */
INLINE bool path_survives(Features features, const SceneView *scene, Path *path, float u) {
    const LightView *lights = &scene->lights;
    const bool spared = features & FEATURE_FAR_LIGHTS && path->depth == 1 &&
                        (lights->far_count > 0 || !rgb_is_black(lights->sky));
    const float throughput = rgb_largest(path->beta) * path->eta_scale;
    const float chance = spared ? 1.0f : min_float(ROULETTE_GAIN * throughput, 1.0f);
    path->beta = rgb_scale(path->beta, 1.0f / chance);
    return throughput > 0.0f && u < chance;
}

INLINE PathRays path_turn(Features features, const PathContext *context, Path *path,
                          const Sampler *sampler, const Scatterer *at, Shadow *shadow) {
    const bool in_medium = scatterer_in_medium(features, at);
    Vec3 normal = vec3(0.0f, 0.0f, 0.0f);
    if (!in_medium && !bsdf_transmits(&at->bsdf)) {
        normal = vec3_face(bsdf_normal(&at->bsdf), vec3_negate(path->ray.direction));
    }
    path->normal = normal_pack(normal);

    PathRays rays;
    rays.shadow = (in_medium || bsdf_has_smooth_lobe(&at->bsdf)) &&
                  path_connect(features, context, path, sampler, at, shadow);

    const Vec2 u_plain = sampler_plain(sampler, DIMENSION_ROULETTE);
    const BsdfSample turn =
        scatterer_sample(features, context->scene, at, path,
                         sampler_stratified(sampler, DIMENSION_DIRECTION), u_plain.y);
    path->medium = scatterer_medium_towards(features, at, path, turn.wi);
    path->ray =
        ray_make(position_lift(at->position, at->normal, at->margin, turn.wi), turn.wi, RAY_FAR);
    path->beta = rgb_mul(path->beta, turn.weight);
    path->pdf = turn.pdf;
    path->eta_scale *= square(turn.eta);
    path->depth++;
    rays.onward = path_survives(features, context->scene, path, u_plain.x);
    return rays;
}

/* Whether a ray that hit nothing still needs `path_advance`, and not just `path_escape`. */
INLINE bool path_may_scatter_in_medium(Features features, const SceneView *scene, uint32_t medium) {
    return features & FEATURE_SCATTERING && medium != NO_MEDIUM &&
           !rgb_is_black(scene->media[medium].sigma_s);
}

/* Takes the path through its medium as far as `t_hit`. True if it scatters on the way. */
INLINE bool path_fly(Features features, const PathContext *context, Path *path, float t_hit,
                     Scatterer *at) {
    const SceneView *scene = context->scene;
    const float length = t_hit - path->ray.t_min;
    if (!path_may_scatter_in_medium(features, scene, path->medium)) {
        path->beta = medium_attenuate(features, scene, path->medium, length, path->beta);
        return false;
    }
    /* A ray can cross many media at one depth, and needs fresh numbers for each. */
    Sampler sampler = path_sampler(context->settings, path);
    sampler.first_dimension += hash_mix(float_bits(path->ray.t_min)) * DIMENSION_COUNT;
    const Medium *medium = &scene->media[path->medium];
    const MediumFlight flight =
        medium_fly(medium, path->beta, length, sampler_stratified(&sampler, DIMENSION_MEDIUM));
    path->beta = rgb_mul(path->beta, flight.weight);
    path->sample |= PATH_FLOWN;
    if (flight.distance >= length) {
        return false;
    }
    at->surface = NULL;
    at->position = ray_at(&path->ray, path->ray.t_min + flight.distance);
    at->normal = vec3(0.0f, 0.0f, 0.0f);
    at->margin = 0.0f;
    memset(&at->bsdf, 0, sizeof at->bsdf);
    at->g = medium->g;
    path_add_depth(context, path, path->ray.t_min + flight.distance);
    path_add_guides(context, path, rgb_grey(1.0f), at->normal);
    return true;
}

/* Gathers what the surface emits. False if it is only the boundary of a medium. */
INLINE bool path_land(Features features, const PathContext *context, Path *path,
                      const Sampler *sampler, Hit hit, Scatterer *at) {
    const SceneView *scene = context->scene;
    const uint32_t tag = scene_primitive(features, scene, hit)->rows[0].tag;
    const SurfaceHit landing = surface_at(features, scene, &path->ray, hit);
    at->surface = &scene->surfaces[landing.surface];
    at->position = landing.point.position;
    at->normal = landing.point.geometric_normal;
    at->margin = landing.margin;
    at->g = 0.0f;
    if (at->surface->flags & SURFACE_EMITS) {
        const LightHit light =
            light_hit_find(features, scene, at->surface, hit.instance, tag_index(tag));
        path_hit_light(features, context, path, light, &landing);
    }
    if (tag_is_boundary(features, tag)) {
        return false;
    }
    const Vec3 wo = vec3_negate(path->ray.direction);
    const float u_mix =
        features & FEATURE_RARE_MATERIALS ? sampler_plain(sampler, DIMENSION_MATERIAL).x : 0.0f;
    at->bsdf =
        material_bsdf(features, &scene->shading, at->surface->material, &landing.point, wo, u_mix);
    if (features & FEATURE_PRINCIPLED && !rgb_is_black(bsdf_unlit_colour(&at->bsdf))) {
        path_add_light(context, path, bsdf_unlit_colour(&at->bsdf));
    }
    path_add_depth(context, path, hit.t);
    if (path->sample & PATH_NEEDS_GUIDES && !bsdf_is_mirror_like(&at->bsdf)) {
        path_add_guides(context, path, bsdf_albedo(&at->bsdf),
                        vec3_face(bsdf_normal(&at->bsdf), wo));
    }
    return true;
}

/* Takes a path from the result of its ray to its next rays. A miss may come here only if
 * `path_may_scatter_in_medium`. */
INLINE PathRays path_advance(Features features, const PathContext *context, Path *path, Hit hit,
                             Shadow *shadow) {
    const Sampler sampler = path_sampler(context->settings, path);
    PathRays rays = {false, false};
    Scatterer at;
    if (!path_fly(features, context, path, hit.t, &at)) {
        if (features & FEATURE_SCATTERING && hit.primitive == NO_INDEX) {
            path->medium = NO_MEDIUM; /* The flight has weighed it. */
            path_escape(features, context, path);
            return rays;
        }
        if (!path_land(features, context, path, &sampler, hit, &at)) {
            /* The ray keeps its origin, where the density of a light that it hits is taken. */
            path->medium = medium_beyond(at.surface, at.normal, path->ray.direction, path->medium);
            path->ray.t_min = hit.t;
            rays.onward = !rgb_is_black(path->beta);
            return rays;
        }
    }
    return path->depth < context->settings->max_depth
               ? path_turn(features, context, path, &sampler, &at, shadow)
               : rays;
}
