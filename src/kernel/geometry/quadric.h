/* Spheres, disks and cylinders in their own space, parameterised as in pbrt. */
#pragma once

#include "kernel/geometry/quadric_types.h"
#include "kernel/geometry/surface_point.h"

INLINE float quadric_azimuth(Vec3 p) {
    const float phi = atan2f(p.y, p.x);
    return phi < 0.0f ? phi + 2.0f * PI : phi;
}

/* Kept apart, since whole quadrics never need the arc tangent. */
OUTLINE bool quadric_within_sweep(float phi_max, Vec3 p) {
    return quadric_azimuth(p) <= phi_max;
}

/* Whether a point of the unbounded surface belongs to the part that `form` keeps. */
INLINE bool quadric_keeps(const QuadricForm *form, Vec3 p) {
    bool kept;
    if (form->kind == QUADRIC_DISK) {
        const float distance_squared = fmaf(p.x, p.x, p.y * p.y);
        kept = distance_squared <= square(form->radius) &&
               distance_squared >= square(form->inner_radius);
    } else {
        /* Rounding must not open a hole at a sphere's pole. */
        const float z =
            form->kind == QUADRIC_SPHERE ? clamp_float(p.z, -form->radius, form->radius) : p.z;
        kept = z >= form->z_min && z <= form->z_max;
    }
    return kept && (form->phi_max >= 2.0f * PI || quadric_within_sweep(form->phi_max, p));
}

/* Where a line meets the unbounded surface, in order; not finite where it does not. Working from
 * the closest approach keeps small, far spheres exact (Haines et al. 2019). */
INLINE Vec2 quadric_roots(const QuadricForm *form, Vec3 origin, Vec3 direction) {
    if (form->kind == QUADRIC_DISK) {
        return vec2((form->z_min - origin.z) / direction.z, INFINITY);
    }
    if (form->kind == QUADRIC_CYLINDER) {
        origin.z = direction.z = 0.0f;
    }
    const float inverse_square = 1.0f / vec3_dot(direction, direction);
    const float t_closest = -vec3_dot(origin, direction) * inverse_square;
    const Vec3 closest = vec3_madd(direction, t_closest, origin);
    const float inside = fmaf(form->radius, form->radius, -vec3_dot(closest, closest));
    const float half_chord = sqrtf(inside * inverse_square);
    return vec2(t_closest - half_chord, t_closest + half_chord);
}

/* The first hit beyond `t_min`, or INFINITY. */
INLINE float quadric_intersect(const QuadricForm *form, Vec3 origin, Vec3 direction, float t_min) {
    const Vec2 roots = quadric_roots(form, origin, direction);
    if (roots.x > t_min && quadric_keeps(form, vec3_madd(direction, roots.x, origin))) {
        return roots.x;
    }
    if (roots.y > t_min && quadric_keeps(form, vec3_madd(direction, roots.y, origin))) {
        return roots.y;
    }
    return INFINITY;
}

INLINE Vec3 quadric_normal(const QuadricForm *form, Vec3 p) {
    if (form->kind == QUADRIC_DISK) {
        return vec3(0.0f, 0.0f, 1.0f);
    }
    return vec3_normalize(vec3(p.x, p.y, form->kind == QUADRIC_SPHERE ? p.z : 0.0f));
}

INLINE float quadric_area(const QuadricForm *form) {
    return form->kind == QUADRIC_DISK
               ? 0.5f * form->phi_max * (square(form->radius) - square(form->inner_radius))
               : form->phi_max * form->radius * (form->z_max - form->z_min);
}

/* Uniform by area. */
INLINE Vec3 quadric_sample(const QuadricForm *form, Vec2 u) {
    const float z = lerp_float(form->z_min, form->z_max, u.x);
    float distance = form->radius;
    if (form->kind == QUADRIC_DISK) {
        distance = sqrtf(lerp_float(square(form->inner_radius), square(form->radius), u.x));
    } else if (form->kind == QUADRIC_SPHERE) {
        distance = safe_sqrt(fmaf(-z, z, square(form->radius)));
    }
    const float phi = u.y * form->phi_max;
    return vec3(distance * cosf(phi), distance * sinf(phi), z);
}

/* Sets position, normals, uv and derivatives for the point of the surface next to `p`. */
INLINE void quadric_point(const QuadricForm *form, Vec3 p, SurfacePoint *point) {
    const Vec3 normal = quadric_normal(form, p);
    const float distance = max_float(sqrtf(fmaf(p.x, p.x, p.y * p.y)), 1e-6f * form->radius);
    const Vec3 outward = vec3(p.x / distance, p.y / distance, 0.0f);
    if (form->kind == QUADRIC_DISK) {
        const float width = form->radius - form->inner_radius;
        point->position = vec3(p.x, p.y, form->z_min);
        point->uv.y = (form->radius - distance) / width;
        point->dpdv = vec3_scale(outward, -width);
    } else if (form->kind == QUADRIC_CYLINDER) {
        const float height = form->z_max - form->z_min;
        point->position = vec3(normal.x * form->radius, normal.y * form->radius, p.z);
        point->uv.y = (p.z - form->z_min) / height;
        point->dpdv = vec3(0.0f, 0.0f, height);
    } else {
        const float theta_start = acosf(clamp_float(form->z_min / form->radius, -1.0f, 1.0f));
        const float span =
            acosf(clamp_float(form->z_max / form->radius, -1.0f, 1.0f)) - theta_start;
        point->position = vec3_scale(normal, form->radius);
        point->uv.y = (acosf(clamp_float(normal.z, -1.0f, 1.0f)) - theta_start) / span;
        point->dpdv = vec3_scale(vec3(p.z * outward.x, p.z * outward.y, -distance), span);
    }
    point->uv.x = quadric_azimuth(p) / form->phi_max;
    point->dpdu = vec3(-form->phi_max * p.y, form->phi_max * p.x, 0.0f);
    point->geometric_normal = point->shading_normal = normal;
}
