/* How much of a surface one look-up of a texture stands for: an eighth of a pixel, as in pbrt from
 * 64 samples up. It follows from where the point lies before the camera, whichever way the path
 * came, so a path carries nothing for it and the count of samples never shows. */
#pragma once

#include "kernel/geometry/surface_point.h"
#include "kernel/settings.h"

#define FOOTPRINT_PIXELS 0.125f
#define FOOTPRINT_LEAST_COSINE 1e-4f

/* Steps to the right and downwards in the picture. All 0 for a look-up of one point. */
typedef struct Footprint {
    Vec3 dpdx, dpdy;
    Vec2 duvdx, duvdy;
    bool filters_images; /* Only for bumps: the samples of a pixel average all else rightly. */
} Footprint;

/* Slides `step` along `sight` into the plane of the surface. */
INLINE Vec3 footprint_project(Vec3 step, Vec3 sight, Vec3 normal) {
    const float cosine = vec3_dot(sight, normal);
    const float safe = copysignf(max_float(fabsf(cosine), FOOTPRINT_LEAST_COSINE), cosine);
    return vec3_madd(sight, -vec3_dot(step, normal) / safe, step);
}

/* The change of u and v that comes nearest to `step`. 0 where the uvs have no area. */
INLINE Vec2 footprint_in_uv(const SurfacePoint *point, Vec3 step) {
    const Vec3 dpdv = vec3_scale(point->dpdv, point->dpdv_factor);
    const Vec3 across = vec3_cross(point->dpdu, dpdv);
    const float area2 = vec3_dot(across, across);
    const Vec3 dual = vec3_cross(across, step);
    const float inverse = 1.0f / area2;
    if (!(area2 >= FLT_MIN && area2 <= FLT_MAX)) {
        return vec2(0.0f, 0.0f);
    }
    return vec2(vec3_dot(dual, dpdv) * inverse, -vec3_dot(dual, point->dpdu) * inverse);
}

/* `camera` may be NULL. */
INLINE Footprint footprint_at(const Camera *camera, const SurfacePoint *point) {
    Footprint footprint;
    memset(&footprint, 0, sizeof footprint);
    if (!camera) {
        return footprint;
    }
    const Affine *axes = &camera->to_world;
    const bool parallel = camera->projection == PROJECTION_ORTHOGRAPHIC;
    const Vec3 offset = parallel ? axes->z : vec3_sub(point->position, axes->origin);
    const Vec3 sight =
        vec3_scale(offset, inverse_sqrt(max_float(vec3_dot(offset, offset), FLT_MIN)));
    const float distance = vec3_dot(offset, sight);
    Vec3 right, down;
    if (camera->projection == PROJECTION_EQUAL_AREA ||
        camera->projection == PROJECTION_EQUIRECTANGULAR) {
        const float side =
            distance * sqrtf(4.0f * PI * camera->screen_step.x * camera->screen_step.y);
        right = vec3_scale(frame_around(sight).x, side);
        down = vec3_scale(frame_around(sight).y, side);
    } else {
        /* A point beside the camera, which only a scattered ray reaches, is not taken as close. */
        const float unit = inverse_sqrt(vec3_dot(axes->z, axes->z));
        const float depth =
            parallel ? 1.0f : unit * max_float(unit * vec3_dot(offset, axes->z), 0.5f * distance);
        right = vec3_scale(axes->x, depth * camera->screen_step.x);
        down = vec3_scale(axes->y, depth * camera->screen_step.y);
    }
    const Vec3 normal = point->geometric_normal;
    footprint.dpdx = footprint_project(vec3_scale(right, FOOTPRINT_PIXELS), sight, normal);
    footprint.dpdy = footprint_project(vec3_scale(down, FOOTPRINT_PIXELS), sight, normal);
    footprint.duvdx = footprint_in_uv(point, footprint.dpdx);
    footprint.duvdy = footprint_in_uv(point, footprint.dpdy);
    return footprint;
}
