/* The exact layers: what lies first at a pixel's centre, with no noise and no mean across an edge.
 * Glass and mirrors count. The boundary of a medium and a shadow floor do not. What moves is seen
 * at mid-shutter, and a lens along its chief rays. */
#pragma once

#include "kernel/camera.h"
#include "kernel/geometry/traverse.h"
#include "kernel/material/material.h"

enum {
    ALBEDO_GRID = 3 /* Points along each side of a pixel. It is odd, so one is the centre. */
};

/* All 0 where nothing is hit. */
typedef struct FirstSurface {
    float depth;               /* Along the camera's axis; along the ray for a spherical camera. */
    Vec3 normal;               /* The shading normal, after maps, turned to the camera. */
    Rgb albedo;                /* A mean over the pixel. */
    uint32_t object, material; /* From 1. */
    Vec3 position;
    Vec2 uv;
} FirstSurface;

INLINE float camera_depth(const Camera *camera, const Ray *ray, float distance) {
    if (camera->projection != PROJECTION_PERSPECTIVE) {
        return distance;
    }
    const Vec3 axis = vec3_normalize(camera->to_world.z);
    const Vec3 pinhole = affine_point(&camera->to_world, vec3(0.0f, 0.0f, camera->pupil_distance));
    return distance * vec3_dot(ray->direction, axis) +
           vec3_dot(vec3_sub(ray->origin, pinhole), axis);
}

/* Moves `t_min` past what does not count. */
INLINE Hit first_surface_hit(const SceneView *scene, Ray *ray, SurfaceHit *at) {
    for (;;) {
        const Hit hit = scene_intersect(FEATURES_ALL, scene, ray, RAY_LAYERS, MID_SHUTTER);
        if (hit.primitive == NO_INDEX) {
            return hit;
        }
        *at = surface_at(FEATURES_ALL, scene, ray, hit, MID_SHUTTER);
        const Surface *surface = &AT(scene->surfaces, at->surface);
        if (AT(scene->shading.materials, surface->material).kind != MATERIAL_INTERFACE &&
            !(surface->flags & SURFACE_SHADOW_FLOOR)) {
            return hit;
        }
        ray->t_min = hit.t;
    }
}

/* `u_mix` chooses between the materials of a mix. */
INLINE FirstSurface first_surface_through(const SceneView *scene, const TraceSettings *settings,
                                          Vec2 raster, float u_mix) {
    FirstSurface first;
    memset(&first, 0, sizeof first);
    Ray ray = camera_ray(FEATURES_ALL, scene, settings, raster, NULL).ray;
    SurfaceHit at;
    at.surface = NO_INDEX;
    const Hit hit = first_surface_hit(scene, &ray, &at);
    if (hit.primitive == NO_INDEX) {
        return first;
    }
    const Surface *surface = &AT(scene->surfaces, at.surface);
    const Vec3 wo = vec3_negate(ray.direction);
    const Bsdf bsdf = material_bsdf_seen(FEATURES_ALL, &scene->shading, surface->material,
                                         &at.point, &settings->camera, wo, u_mix);
    const uint32_t label = hit.instance == NO_INDEX ? 0 : AT(scene->instances, hit.instance).label;
    first.depth = camera_depth(&settings->camera, &ray, hit.t);
    first.normal = vec3_face(bsdf_normal(&bsdf), wo);
    first.albedo = rgb_saturate(bsdf_albedo(&bsdf));
    first.object = label ? label : surface->label;
    first.material = surface->material + 1;
    first.position = at.point.position;
    first.uv = at.point.uv;
    return first;
}

/* `x` and `y` are in the full frame. The albedo takes nine rays, and is black unless wanted. */
INLINE FirstSurface first_surface_at(const SceneView *scene, const TraceSettings *settings, int x,
                                     int y, bool wants_albedo) {
    const int count = ALBEDO_GRID * ALBEDO_GRID, centre = count / 2;
    FirstSurface first;
    Rgb sum = rgb_grey(0.0f);
    /* One loop that ends at the centre, so that shading is compiled once. */
    NO_UNROLL
    for (int left = wants_albedo ? count : 1; left > 0; left--) {
        const int point = (centre + left - 1) % count;
        const int right = point % ALBEDO_GRID - ALBEDO_GRID / 2;
        const int down = point / ALBEDO_GRID - ALBEDO_GRID / 2;
        const Vec2 raster = vec2((float)x + 0.5f + (float)right / ALBEDO_GRID,
                                 (float)y + 0.5f + (float)down / ALBEDO_GRID);
        first =
            first_surface_through(scene, settings, raster, ((float)point + 0.5f) / (float)count);
        sum = rgb_add(sum, first.albedo);
    }
    first.albedo = rgb_scale(sum, wants_albedo ? 1.0f / (float)count : 0.0f);
    return first;
}
