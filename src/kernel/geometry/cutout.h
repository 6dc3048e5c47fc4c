/* Hits that do not count: alpha, and for the camera the backs of single-sided shapes.
 *
 * A camera ray leaves back faces and blended layers to shading, which sends it on with a later
 * `t_min`. Most rays meet neither, and so pay nothing for them in traversal. */
#pragma once

#include "kernel/geometry/shape.h"
#include "kernel/sampling/hash.h"
#include "kernel/texture/texture.h"

/* The chance that a ray stops here. */
INLINE float surface_opacity(Features features, const SceneView *scene, const SurfaceHit *hit) {
    const Surface *surface = &AT(scene->surfaces, hit->surface);
    float alpha = input_float_at(features | FEATURE_TEXTURE_SLOTS, &scene->shading, surface->alpha,
                                 &hit->point);
    if (surface->flags & SURFACE_VERTEX_ALPHA) {
        alpha *= hit->vertex_alpha;
    }
    if (surface->alpha_cutoff > 0.0f) {
        return alpha >= surface->alpha_cutoff ? 1.0f : 0.0f;
    }
    return saturate_float(alpha);
}

OUTLINE float cutout_opacity(Features features, const SceneView *scene, Ray ray, Hit hit,
                             float time) {
    const SurfaceHit surface = surface_at(features | FEATURE_TEXTURE_SLOTS, scene, &ray, hit, time);
    return surface_opacity(features, scene, &surface);
}

INLINE bool surface_is_behind(const SurfaceHit *hit, Vec3 direction) {
    return vec3_dot(hit->point.geometric_normal, direction) > 0.0f;
}

/* `t_min` falls just short of the hit, so that a surface in the very same plane is still met. */
INLINE void camera_ray_pass_layer(Ray *ray, float t) {
    ray->t_min = float_from_bits(float_bits(t) - 1);
}

INLINE bool camera_ray_has_passed_layer(const Ray *ray, float t) {
    return float_bits(t) <= float_bits(ray->t_min) + 1;
}

INLINE void camera_ray_pass_back_face(Ray *ray, float t) {
    ray->t_min = float_from_bits(float_bits(t) - 2);
}

/* A camera ray that has been sent on skips back faces itself, since more may follow. */
INLINE bool ray_culls(const Ray *ray, RayKind kind) {
    return kind == RAY_LAYERS || (kind == RAY_CAMERA && ray->t_min > 0.0f);
}

INLINE uint32_t hash_vec3(uint32_t hash, Vec3 v) {
    return hash_combine(hash_combine(hash_combine(hash, float_bits(v.x)), float_bits(v.y)),
                        float_bits(v.z));
}

/* For a hit with TAG_CUTOUT, or any hit of a ray that culls. The choice is a hash of the ray and
 * the hit, so a triangle met in two leaves gets one answer. */
OUTLINE bool cutout_passes(Features features, const SceneView *scene, Ray ray, RayKind kind,
                           Hit hit, uint32_t tag, float time) {
    const SurfaceHit surface = surface_at(features | FEATURE_TEXTURE_SLOTS, scene, &ray, hit, time);
    const uint32_t flags = AT(scene->surfaces, surface.surface).flags;
    const bool has_no_back =
        flags & SURFACE_TWIN || (flags & SURFACE_SINGLE_SIDED && ray_culls(&ray, kind));
    if (has_no_back && surface_is_behind(&surface, ray.direction)) {
        return true;
    }
    const float opacity = surface_opacity(features, scene, &surface);
    if (kind == RAY_LAYERS) {
        return opacity < 0.5f;
    }
    if (kind == RAY_CAMERA && flags & SURFACE_BLENDED) {
        return opacity == 0.0f || camera_ray_has_passed_layer(&ray, hit.t);
    }
    const uint32_t place =
        hash_combine(hash_combine(hash_mix(tag), hit.instance), float_bits(hit.t));
    return unit_float(hash_vec3(hash_vec3(place, ray.origin), ray.direction)) >= opacity;
}
