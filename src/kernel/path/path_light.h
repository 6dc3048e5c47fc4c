/* The stages at which a path gains light: by hitting it, by leaving, and through a shadow ray. */
#pragma once

#include "kernel/film/film.h"
#include "kernel/geometry/traverse.h"
#include "kernel/light/light.h"
#include "kernel/material/material.h"
#include "kernel/medium/tracking.h"

INLINE Receiver path_receiver(const Path *path) {
    const Receiver receiver = {path->ray.origin, normal_unpack(path->normal)};
    return receiver;
}

INLINE Rgb clamp_indirect(const TraceSettings *settings, Rgb radiance, uint32_t scatterings) {
    const float largest = rgb_largest(radiance) * settings->exposure;
    return scatterings > 1 && largest > settings->indirect_clamp
               ? rgb_scale(radiance, settings->indirect_clamp / largest)
               : radiance;
}

/* Light that arrives along the path's ray. */
INLINE void path_add_light(const PathContext *context, Path *path, Rgb radiance) {
    const Rgb gain = clamp_indirect(context->settings, rgb_mul(path->beta, radiance), path->depth);
    /* What has come through a scattering medium is noisy, and so belongs in the filter. */
    if (path->depth == 0 && !(path->sample & PATH_THROUGH_FOG)) {
        path_add_direct(context, path, gain);
    } else {
        path->radiance = rgb_add(path->radiance, gain);
    }
}

INLINE void path_hit_light(Features features, const PathContext *context, Path *path,
                           LightHit light, const SurfaceHit *hit) {
    const SceneView *scene = context->scene;
    Rgb radiance = light_radiance(features, scene, light, hit, path->ray.direction);
    if (rgb_is_black(radiance)) {
        return;
    }
    if (path->pdf > 0.0f) {
        const float pdf =
            light_pdf(features, scene, path_receiver(path), light, hit->point.position);
        radiance = rgb_scale(radiance, mis_weight(path->pdf, pdf));
    }
    path_add_light(context, path, radiance);
}

INLINE Rgb medium_attenuate(Features features, const SceneView *scene, uint32_t medium, Ray segment,
                            Rgb radiance) {
    return features & FEATURE_ABSORPTION && medium != NO_MEDIUM
               ? rgb_mul(radiance, medium_transmittance(&AT(scene->media, medium), segment))
               : radiance;
}

/* The light that is left after a segment of its shadow ray. */
INLINE Rgb shadow_attenuate(Features features, const SceneView *scene, ShadowLight light,
                            Ray segment) {
    if (features & FEATURE_GRID_MEDIA && light.medium != NO_MEDIUM &&
        medium_varies(&AT(scene->media, light.medium))) {
        return rgb_mul(light.radiance,
                       volume_transmittance(scene, &AT(scene->media, light.medium), segment,
                                            segment_stream(segment, light.seed)));
    }
    return medium_attenuate(features, scene, light.medium, segment, light.radiance);
}

/* Takes from a throughput the grey that alpha can stand for. What is left is the glass's tint. */
INLINE float throughput_take_clear(Rgb *beta) {
    const float clear = min_float(beta->r, min_float(beta->g, beta->b));
    *beta = rgb_sub(*beta, rgb_grey(clear));
    return clear;
}

/* What its ray would see if nothing were in the way, weighted against light sampling. */
INLINE Rgb path_background(Features features, const SceneView *scene, const Path *path) {
    const Rgb open =
        background_radiance(scene, path_receiver(path).normal, path->ray.direction, path->pdf);
    return features & FEATURE_MASKED_LIGHTS
               ? rgb_add(open, portals_radiance(scene, path_receiver(path), path->ray.direction,
                                                path->pdf))
               : open;
}

/* Whether the background counts as a white surface for the guides. */
INLINE bool background_is_filtered(Features features, const TraceSettings *settings) {
    return features & (FEATURE_MOTION | FEATURE_LENSES | FEATURE_GRID_MEDIA) &&
           settings->filters_background;
}

/* For a ray that has left the scene without scattering. */
INLINE void path_escape(Features features, const PathContext *context, Path *path) {
    const TraceSettings *settings = context->settings;
    if (path->depth == 0 && settings->transparent) {
        path_add_transparency(context, path);
        return;
    }
    const bool is_noisy = background_is_filtered(features, settings);
    path->sample |= is_noisy ? PATH_THROUGH_FOG : 0;
    if (path->depth > 0 || is_noisy) {
        path_add_guides(context, path, rgb_grey(1.0f), vec3(0.0f, 0.0f, 0.0f));
    }
    if (path_has(features, path, PATH_THROUGH_GLASS)) {
        const float clear = throughput_take_clear(&path->beta) * path->eta_scale;
        path_add_matte(&path_matte(context, path)->clear[path_half(path)], path, clear);
    }
    if (features & FEATURE_FAR_LIGHTS) {
        const SceneView *scene = context->scene;
        const Rgb radiance = path_background(features, scene, path);
        path_add_light(context, path,
                       medium_attenuate(features, scene, path->medium, path->ray, radiance));
    }
}

/* The medium that a ray is in after leaving a surface with outward `normal`. */
INLINE uint16_t medium_beyond(const Surface *surface, Vec3 normal, Vec3 direction,
                              uint32_t current) {
    if (surface->inside == surface->outside) {
        return (uint16_t)current;
    }
    return vec3_dot(normal, direction) > 0.0f ? surface->outside : surface->inside;
}

/* Carries a shadow ray over the pane, or boundary of a medium, that it has hit. It is then to be
 * traced again, unless its light is black. */
OUTLINE Shadow shadow_cross(Features features, const SceneView *scene, Shadow shadow, Hit hit,
                            float time) {
    const SurfaceHit crossing = surface_at(features, scene, &shadow.ray, hit, time);
    const Surface *surface = &AT(scene->surfaces, crossing.surface);
    ShadowLight *light = &shadow.light;
    light->radiance = shadow_attenuate(features, scene, *light, ray_until(shadow.ray, hit.t));
    if (features & FEATURE_PANES && surface->flags & SURFACE_PANE) {
        const Features of_panes = features & ~(Features)FEATURES_PBRT_MATERIALS;
        const Bsdf bsdf = material_bsdf(of_panes, &scene->shading, surface->material,
                                        &crossing.point, vec3_negate(shadow.ray.direction), 0.0f);
        light->radiance = rgb_mul(light->radiance, bsdf_straight_transmittance(&bsdf));
    }
    light->medium = medium_beyond(surface, crossing.point.geometric_normal, shadow.ray.direction,
                                  light->medium);
    shadow.ray.t_min = hit.t;
    return shadow;
}

/* For a shadow ray that has hit nothing. */
INLINE void path_add_shadow(Features features, const SceneView *scene, Path *path, Shadow shadow) {
    path->radiance =
        rgb_add(path->radiance, shadow_attenuate(features, scene, shadow.light, shadow.ray));
}
