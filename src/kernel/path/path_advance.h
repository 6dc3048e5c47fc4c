/* A path's stages in order: from the camera, and then from each ray's hit to the next vertex. The
 * GPU runs them on a pool of paths, and a CPU thread on one path at a time. */
#pragma once

#include "kernel/camera.h"
#include "kernel/path/path_subsurface.h"
#include "kernel/path/path_volume.h"

/* A lens's weight is kept out of roulette, the guides and alpha, down to this. */
#define LEAST_CAMERA_WEIGHT 0x1p-20f

/* The filter is that of the settings, of which the GPU passes a copy that is quicker to read. */
INLINE Path path_begin(Features features, const PathContext *context,
                       const PixelFilterAxis *filter_x, const PixelFilterAxis *filter_y,
                       uint32_t pixel, uint32_t sample) {
    const TraceSettings *settings = context->settings;
    const Sampler sampler = sampler_make(settings, pixel, sample, 0);
    const Vec2 u = sampler_stratified(&sampler, DIMENSION_PIXEL);
    bool negative = false;
    const float x = 0.5f + pixel_filter_sample(filter_x, u.x, &negative);
    const float y = 0.5f + pixel_filter_sample(filter_y, u.y, &negative);
    const Vec2 raster = vec2((float)pixel_x(pixel) + x, (float)pixel_y(pixel) + y);
    const CameraRay first = camera_ray(features, context->scene, settings, raster, &sampler);
    const Path path = {
        .ray = first.ray,
        .beta = rgb_grey(first.weight),
        .pdf = 0.0f,
        .radiance = rgb_grey(0.0f),
        .eta_scale = first.weight > LEAST_CAMERA_WEIGHT ? 1.0f / first.weight : 1.0f,
        .pixel = pixel,
        .sample = sample | (negative ? PATH_NEGATIVE : 0) |
                  (context->film->guides ? PATH_NEEDS_GUIDES : 0),
        .coverage = 0.0f,
        .depth = 0,
        .medium = (uint16_t)settings->camera.medium,
    };
    return path;
}

/* A volume counts even if it only absorbs, since it too needs a flight. */
INLINE bool path_may_scatter_in_medium(Features features, const SceneView *scene, uint32_t medium) {
    return features & FEATURE_SCATTERING && medium != NO_MEDIUM &&
           (medium_scatters(&AT(scene->media, medium)) ||
            medium_has_volume(features, scene, medium));
}

/* Whether a ray that hit nothing still needs `path_advance`, and not just `path_escape`. */
INLINE bool path_may_scatter_in_flight(Features features, const SceneView *scene,
                                       const Path *path) {
    return path_is_under_surface(features, path) ||
           path_may_scatter_in_medium(features, scene, path->medium);
}

/* Takes the path through its medium as far as `t_hit`. True if it scatters on the way. */
INLINE bool path_sample_free_flight(Features features, const PathContext *context, Path *path,
                                    float t_hit, PathVertex *at) {
    const SceneView *scene = context->scene;
    const Ray segment = ray_until(path->ray, t_hit);
    if (!path_may_scatter_in_medium(features, scene, path->medium)) {
        path->beta = medium_attenuate(features, scene, path->medium, segment, path->beta);
        return false;
    }
    /* A ray can cross many media at one depth, and needs fresh numbers for each. */
    Sampler sampler = path_sampler(context->settings, path);
    sampler.first_dimension += hash_mix(float_bits(path->ray.t_min)) * DIMENSION_COUNT;
    const FreeFlight flight = path_fly(features, context, path, &sampler, segment);
    path->beta = rgb_mul(path->beta, flight.weight);
    if (!flight.scatters) {
        return false;
    }
    memset(at, 0, sizeof *at);
    at->position = ray_at(&path->ray, flight.t);
    at->phase = flight.phase;
    path_add_depth(context, path, flight.t);
    path_add_guides(context, path, rgb_grey(1.0f), at->normal);
    return true;
}

/* The camera's side of `cutout_passes`. All the blended layers along a ray share one stratified
 * number, so that a pixel's coverage has next to no noise. Returns true if the ray goes on. */
INLINE bool path_looks_past(Features features, const PathContext *context, Path *path,
                            const Sampler *sampler, Hit hit, const SurfaceHit *reached) {
    const uint32_t flags = AT(context->scene->surfaces, reached->surface).flags;
    if (flags & SURFACE_SINGLE_SIDED && surface_is_behind(reached, path->ray.direction)) {
        camera_ray_pass_back_face(&path->ray, hit.t);
        return true;
    }
    if (!(flags & SURFACE_BLENDED)) {
        return false;
    }
    const float opacity = cutout_opacity(features, context->scene, path->ray, hit,
                                         path_time(features, context->settings, path));
    path->coverage = lerp_float(path->coverage, 1.0f, opacity);
    if (sampler_stratified(sampler, DIMENSION_MATERIAL).y < path->coverage) {
        return false;
    }
    camera_ray_pass_layer(&path->ray, hit.t);
    return true;
}

INLINE void vertex_set_bsdf(Features features, const PathContext *context, Path *path,
                            const Sampler *sampler, const SurfacePoint *point, PathVertex *at) {
    const Vec3 wo = vec3_negate(path->ray.direction);
    const float u_mix =
        features & FEATURE_RARE_MATERIALS ? sampler_plain(sampler, DIMENSION_MATERIAL).x : 0.0f;
    at->bsdf = material_bsdf_seen(features, &context->scene->shading, at->surface->material, point,
                                  &context->settings->camera, wo, u_mix);
    if (features & FEATURE_PRINCIPLED && !rgb_is_black(bsdf_unlit_colour(&at->bsdf))) {
        path_add_light(context, path, bsdf_unlit_colour(&at->bsdf));
    }
    path_add_depth(context, path, at->t);
    if (path->sample & PATH_NEEDS_GUIDES && !bsdf_is_mirror_like(&at->bsdf)) {
        path_add_guides(context, path, bsdf_albedo(&at->bsdf),
                        vec3_face(bsdf_normal(&at->bsdf), wo));
    }
    /* Alpha stands for all three channels, so a view that may reach the background keeps them. */
    if (bsdf_disperses(&at->bsdf) && !path_may_see_through(features, context, path)) {
        /* A principled material is in no mix, so the first of this pair is free. */
        const float u = sampler_stratified(sampler, DIMENSION_MATERIAL).x;
        path->beta = bsdf_choose_channel(&at->bsdf, path->beta, u);
    }
}

/* Gathers what the surface emits. False if it is no vertex, and the ray is to be traced on. */
INLINE bool path_reach_surface(Features features, const PathContext *context, Path *path,
                               const Sampler *sampler, Hit hit, PathVertex *at) {
    const SceneView *scene = context->scene;
    const uint32_t tag = scene_primitive(features, scene, hit)->rows[0].tag;
    const SurfaceHit reached =
        surface_at(features, scene, &path->ray, hit, path_time(features, context->settings, path));
    if (features & FEATURE_CUTOUTS && path->depth == 0 &&
        path_looks_past(features, context, path, sampler, hit, &reached)) {
        return false;
    }
    const Surface *surface = &AT(scene->surfaces, reached.surface);
    if (surface->flags & SURFACE_EMITS) {
        const LightHit light =
            light_hit_find(features, scene, surface, hit.instance, tag_index(tag));
        path_hit_light(features, context, path, light, &reached);
    }
    const Vec3 normal = reached.point.geometric_normal;
    if (features & FEATURE_SCATTERING && tag_is_crossable(features, tag) &&
        !(surface->flags & SURFACE_PANE)) {
        /* The ray keeps its origin, where the density of a light that it hits is taken. */
        path->medium = medium_beyond(surface, normal, path->ray.direction, path->medium);
        path->ray.t_min = hit.t;
        return false;
    }
    at->surface = surface;
    at->position = reached.point.position;
    at->normal = normal;
    at->t = hit.t;
    at->margin = reached.margin;
    at->bulge = reached.bulge;
    memset(&at->phase, 0, sizeof at->phase);
    at->starts_probe = features & FEATURE_MATTE && surface->flags & SURFACE_SHADOW_FLOOR &&
                       context->film->matte && path_is_direct_view(features, path);
    at->shadow_fade = shadow_fade(reached.point.uv);
    if (at->starts_probe) {
        path_become_probe(features, context, path);
    }
    vertex_set_bsdf(features, context, path, sampler, &reached.point, at);
    return true;
}

/* Takes a path from the result of its ray to its next rays. A miss may come here only if
 * `path_may_scatter_in_flight`. `walk` is kept with the path, and needs no first value. */
INLINE PathRays path_advance(Features features, const PathContext *context, Path *path, Hit hit,
                             SubsurfaceWalk *walk, Shadow *shadow) {
    Sampler sampler = path_sampler(context->settings, path);
    PathRays rays = {false, false};
    PathVertex at;
    if (path_is_under_surface(features, path)) {
        if (!path_continue_walk(features, context, path, hit, walk, &sampler, &at)) {
            rays.onward = !rgb_is_black(path->beta);
            return rays;
        }
    } else if (!path_sample_free_flight(features, context, path, hit.t, &at)) {
        if (features & FEATURE_SCATTERING && hit.primitive == NO_INDEX) {
            const bool is_absorbed = medium_has_volume(features, context->scene, path->medium) &&
                                     rgb_is_black(path->beta);
            path->medium = NO_MEDIUM; /* The flight has weighed it. */
            if (!is_absorbed) {
                path_escape(features, context, path);
            }
            return rays;
        }
        if (!path_reach_surface(features, context, path, &sampler, hit, &at)) {
            rays.onward = !rgb_is_black(path->beta);
            return rays;
        }
    }
    if (path->depth >= context->settings->max_depth) {
        return rays;
    }
    const Vec3 arrival = path->ray.direction;
    const uint16_t medium = path->medium;
    rays = path_scatter(features, context, path, &sampler, &at, shadow);
    if (rays.onward && path_has_gone_under(features, path, &at)) {
        path->medium = medium;
        path_begin_walk(context, path, &at, arrival, walk);
    }
    return rays;
}
