/* The stages at which a path gains light: by hitting it, by leaving, and through a shadow ray. */
#pragma once

#include "kernel/film/film.h"
#include "kernel/geometry/traverse.h"
#include "kernel/light/light.h"
#include "kernel/medium/medium.h"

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
    if (path->depth == 0 && !(path->sample & PATH_FLOWN)) {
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

INLINE Rgb medium_attenuate(Features features, const SceneView *scene, uint32_t medium,
                            float distance, Rgb radiance) {
    return features & FEATURE_ABSORPTION && medium != NO_MEDIUM
               ? rgb_mul(radiance, medium_transmittance(&scene->media[medium], distance))
               : radiance;
}

/* For a ray that has left the scene without scattering. */
INLINE void path_escape(Features features, const PathContext *context, Path *path) {
    if (path->depth > 0) {
        path_add_guides(context, path, rgb_grey(1.0f), vec3(0.0f, 0.0f, 0.0f));
    } else if (context->settings->transparent) {
        path_add_transparency(context, path);
        return;
    }
    if (features & FEATURE_FAR_LIGHTS) {
        const Rgb radiance = background_radiance(context->scene, path->ray.direction, path->pdf);
        path_add_light(context, path,
                       medium_attenuate(features, context->scene, path->medium, RAY_FAR, radiance));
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

/* Carries a shadow ray over the boundary of a medium that it has hit, to be traced again. */
OUTLINE Shadow shadow_cross(const SceneView *scene, Shadow shadow, Hit hit) {
    const SurfaceHit boundary = surface_at(FEATURES_ALL, scene, &shadow.ray, hit);
    shadow.light.radiance = medium_attenuate(FEATURES_ALL, scene, shadow.light.medium,
                                             hit.t - shadow.ray.t_min, shadow.light.radiance);
    shadow.light.medium =
        medium_beyond(&scene->surfaces[boundary.surface], boundary.point.geometric_normal,
                      shadow.ray.direction, shadow.light.medium);
    shadow.ray.t_min = hit.t;
    return shadow;
}

/* For a shadow ray that has hit nothing in its `length`. */
INLINE void path_add_shadow(Features features, const SceneView *scene, Path *path,
                            ShadowLight light, float length) {
    path->radiance = rgb_add(
        path->radiance, medium_attenuate(features, scene, light.medium, length, light.radiance));
}
