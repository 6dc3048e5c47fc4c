/* Woop, Benthin and Wald 2013, Watertight Ray/Triangle Intersection. */
#pragma once

#include "kernel/geometry/bvh_types.h"

/* Maps a ray onto the z axis. Its vectors are permuted so that its longest axis comes last. */
typedef struct RayShear {
    Vec3 origin, shear;
    uint32_t axis_x, axis_y, axis_z;
} RayShear;

INLINE Vec3 vec3_rotate_to_z(Vec3 v, uint32_t axis) {
    const Vec3 first = vec3(axis == 0 ? v.y : v.x, axis == 0 ? v.z : v.y, axis == 0 ? v.x : v.z);
    return vec3(axis == 1 ? v.z : first.x, axis == 1 ? v.x : first.y, axis == 1 ? v.y : first.z);
}

INLINE RayShear ray_shear(Vec3 origin, Vec3 direction) {
    const Vec3 size = vec3_abs(direction);
    const uint32_t axis = size.x > max_float(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    const Vec3 d = vec3_rotate_to_z(direction, axis);
    const float inverse_z = 1.0f / d.z;
    const RayShear shear = {
        .origin = vec3_rotate_to_z(origin, axis),
        .shear = vec3(-d.x * inverse_z, -d.y * inverse_z, inverse_z),
        .axis_x = axis == 2 ? 0 : axis + 1,
        .axis_y = axis == 0 ? 2 : axis - 1,
        .axis_z = axis,
    };
    return shear;
}

/* a * b - c * d by Kahan's method. Its sign is exact, so neighbours agree about their edge. */
INLINE float difference_of_products(float a, float b, float c, float d) {
    const float rounded = c * d;
    return fmaf(a, b, -rounded) + fmaf(-c, d, rounded);
}

INLINE Vec3 row_from(PrimitiveRow row, float origin) {
    return vec3(row.a - origin, row.b - origin, row.c - origin);
}

/* The rows are those that `ray` names. If the ray's line meets the triangle, sets `t` and
 * `weights`; `t` is not finite if it lies in the triangle's plane. */
INLINE bool triangle_intersect(const RayShear *ray, PrimitiveRow row_x, PrimitiveRow row_y,
                               PrimitiveRow row_z, float *t, Vec2 *weights) {
    /* Each of these holds one coordinate of all three corners. */
    const Vec3 z = row_from(row_z, ray->origin.z);
    const Vec3 x = vec3_madd(z, ray->shear.x, row_from(row_x, ray->origin.x));
    const Vec3 y = vec3_madd(z, ray->shear.y, row_from(row_y, ray->origin.y));
    const Vec3 areas =
        vec3(difference_of_products(x.y, y.z, x.z, y.y), difference_of_products(x.z, y.x, x.x, y.z),
             difference_of_products(x.x, y.y, x.y, y.x));
    const float inverse_area = 1.0f / (areas.x + areas.y + areas.z);
    const Vec3 shares = vec3_scale(areas, inverse_area);
    *t = vec3_dot(shares, z) * ray->shear.z;
    *weights = vec2(shares.y, shares.z);
    return shares.x >= 0.0f && shares.y >= 0.0f && shares.z >= 0.0f;
}
