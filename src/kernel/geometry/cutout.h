/* Hits that do not count: alpha, and the backs of single-sided shapes. */
#pragma once

#include "kernel/geometry/surface.h"
#include "kernel/sampling/hash.h"
#include "kernel/texture/texture.h"

/* The chance that a ray stops here. */
INLINE float surface_opacity(const SceneView *scene, const SurfaceHit *hit) {
    const Surface *surface = &scene->surfaces[hit->surface];
    float alpha = input_float_at(FEATURES_ALL, &scene->shading, surface->alpha, &hit->point);
    if (surface->flags & SURFACE_VERTEX_ALPHA) {
        alpha *= hit->vertex_alpha;
    }
    if (surface->alpha_cutoff > 0.0f) {
        return alpha >= surface->alpha_cutoff ? 1.0f : 0.0f;
    }
    return saturate_float(alpha);
}

INLINE uint32_t hash_vec3(uint32_t hash, Vec3 v) {
    return hash_combine(hash_combine(hash_combine(hash, float_bits(v.x)), float_bits(v.y)),
                        float_bits(v.z));
}

/* The choice is a hash of the ray and the hit, so a triangle met in two leaves gets one answer. */
OUTLINE bool cutout_passes(const SceneView *scene, Ray ray, RayKind kind, Hit hit, uint32_t tag) {
    const SurfaceHit surface = surface_at(FEATURES_ALL, scene, &ray, hit);
    if ((kind == RAY_CAMERA || kind == RAY_LAYERS) &&
        scene->surfaces[surface.surface].flags & SURFACE_SINGLE_SIDED &&
        vec3_dot(surface.point.geometric_normal, ray.direction) > 0.0f) {
        return true;
    }
    if (scene->surfaces[surface.surface].flags & SURFACE_TWIN &&
        vec3_dot(surface.point.geometric_normal, ray.direction) > 0.0f) {
        return true;
    }
    const uint32_t place =
        hash_combine(hash_combine(hash_mix(tag), hit.instance), float_bits(hit.t));
    const uint32_t bits = hash_vec3(hash_vec3(place, ray.origin), ray.direction);
    const float opacity = surface_opacity(scene, &surface);
    return kind == RAY_LAYERS ? opacity < 0.5f : unit_float(bits) >= opacity;
}
