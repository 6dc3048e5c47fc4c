/* Rays, and what they hit. */
#pragma once

#include "math/vec.h"

/* Stands for no end. It is finite because the box test measures in units of a ray's length. */
#define RAY_FAR 0x1p50f

/* Meets what lies strictly between `t_min` and `t_max`. In the world, `direction` is unit. */
typedef struct Ray {
    alignas(16) Vec3 origin;
    float t_min;
    Vec3 direction;
    float t_max;
} Ray;

typedef enum RayKind {
    RAY_SCATTERED,
    RAY_CAMERA, /* See geometry/cutout.h for what it passes. */
    RAY_SHADOW, /* Stops at any opaque hit; failing that, finds the nearest that it can cross. */
    RAY_LAYERS, /* Passes the backs of single-sided shapes, and alpha under a half. */
} RayKind;

typedef struct Hit {
    float t;
    Vec2 weights;       /* Of a triangle's second and third corner. */
    uint32_t primitive; /* NO_INDEX for a miss. */
    uint32_t instance;  /* NO_INDEX outside instances. */
} Hit;

INLINE Ray ray_make(Vec3 origin, Vec3 direction, float t_max) {
    const Ray ray = {origin, 0.0f, direction, t_max};
    return ray;
}

INLINE Vec3 ray_at(const Ray *ray, float t) {
    return vec3_madd(ray->direction, t, ray->origin);
}

INLINE Ray ray_until(Ray ray, float t) {
    ray.t_max = t;
    return ray;
}

INLINE float ray_length(Ray ray) {
    return ray.t_max - ray.t_min;
}
