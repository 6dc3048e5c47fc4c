/* Points on emitting triangles and spheres, by solid angle where that pays. Densities are per solid
 * angle. */
#pragma once

#include "kernel/geometry/shape.h"

/* Weights of the second and third corner. Heitz 2019, A Low-Distortion Map Between Triangle and
 * Square. */
INLINE Vec2 warp_triangle(Vec2 u) {
    return u.y > u.x ? vec2(0.5f * u.x, fmaf(-0.5f, u.x, u.y))
                     : vec2(fmaf(-0.5f, u.y, u.x), 0.5f * u.y);
}

/* A triangle as a point sees it. */
typedef struct TriangleView {
    Vec3 edge_b, edge_c, normal;
    float area;
    Vec3 a, b, c;      /* Towards the corners; unit if `solid_angle` is set. */
    float solid_angle; /* 0 if it looks small, so that sampling by area is as good. */
} TriangleView;

INLINE TriangleView triangle_view(const Vec3 *corners, Vec3 from) {
    TriangleView view;
    view.edge_b = vec3_sub(corners[1], corners[0]);
    view.edge_c = vec3_sub(corners[2], corners[0]);
    const Vec3 winding = vec3_cross(view.edge_b, view.edge_c);
    view.area = 0.5f * vec3_length(winding);
    view.normal = vec3_normalize(winding);
    view.a = vec3_sub(corners[0], from);
    view.b = vec3_sub(corners[1], from);
    view.c = vec3_sub(corners[2], from);
    view.solid_angle = 0.0f;
    const Vec3 centre = vec3_scale(vec3_add(view.a, vec3_add(view.b, view.c)), 1.0f / 3.0f);
    if (view.area > vec3_dot(centre, centre)) {
        view.a = vec3_normalize(view.a);
        view.b = vec3_normalize(view.b);
        view.c = vec3_normalize(view.c);
        /* Van Oosterom and Strackee 1983. */
        const float volume = fabsf(vec3_dot(view.a, vec3_cross(view.b, view.c)));
        const float cosines = vec3_dot(view.a, vec3_add(view.b, view.c)) + vec3_dot(view.b, view.c);
        const float solid_angle = 2.0f * atan2f(volume, 1.0f + cosines);
        view.solid_angle = solid_angle > 0.01f && volume > 1e-4f ? solid_angle : 0.0f;
    }
    return view;
}

/* The unit direction from `a` along the arc to `b`. */
INLINE Vec3 arc_tangent_towards(Vec3 a, Vec3 b) {
    return vec3_normalize(vec3_madd(a, -vec3_dot(a, b), b));
}

/* Arvo 1995, with the cut along the arc from a to c found by solving the formula above for the
 * tangent of half its angle, which needs none of the triangle's own angles. */
INLINE Vec3 spherical_triangle_sample(const TriangleView *view, Vec2 u) {
    const Vec3 along = arc_tangent_towards(view->a, view->c);
    const float half_area = 0.5f * u.x * view->solid_angle;
    const float volume = fabsf(vec3_dot(view->a, vec3_cross(view->b, along)));
    const float x = fmaf(cosf(half_area), volume, -sinf(half_area) * vec3_dot(view->b, along));
    const float y = sinf(half_area) * (1.0f + vec3_dot(view->a, view->b));
    const Vec3 cut =
        vec3_normalize(vec3_madd(view->a, fmaf(x, x, -y * y), vec3_scale(along, 2.0f * x * y)));
    const float cosine = lerp_float(1.0f, vec3_dot(view->b, cut), u.y);
    return vec3_madd(arc_tangent_towards(view->b, cut), complement_root(cosine),
                     vec3_scale(view->b, cosine));
}

INLINE float triangle_view_pdf(const TriangleView *view, Vec3 from, Vec3 position) {
    return view->solid_angle > 0.0f
               ? 1.0f / view->solid_angle
               : pdf_from_area(1.0f / view->area, from, position, view->normal);
}

INLINE ShapeSample triangle_light_sample(const Vec3 corners[3], Vec3 from, Vec2 u) {
    const TriangleView view = triangle_view(corners, from);
    ShapeSample sample;
    if (view.solid_angle > 0.0f) {
        const Vec3 direction = spherical_triangle_sample(&view, u);
        const float height = vec3_dot(view.normal, vec3_sub(corners[0], from));
        sample.position = vec3_madd(direction, height / vec3_dot(view.normal, direction), from);
    } else {
        const Vec2 w = warp_triangle(u);
        sample.position = vec3_madd(view.edge_b, w.x, vec3_madd(view.edge_c, w.y, corners[0]));
    }
    sample.normal = view.normal;
    sample.margin = triangle_margin(sample.position, view.normal, view.edge_b, view.edge_c);
    sample.pdf = triangle_view_pdf(&view, from, sample.position);
    return sample;
}

/* The weights of the second and third corner at a point of the triangle. */
INLINE Vec2 triangle_weights_at(const Vec3 corners[3], Vec3 position) {
    const Vec3 edge_b = vec3_sub(corners[1], corners[0]);
    const Vec3 edge_c = vec3_sub(corners[2], corners[0]);
    const Vec3 offset = vec3_sub(position, corners[0]);
    const Vec3 winding = vec3_cross(edge_b, edge_c);
    const Vec3 dual = vec3_scale(winding, 1.0f / vec3_dot(winding, winding));
    return vec2(vec3_dot(vec3_cross(offset, edge_c), dual),
                vec3_dot(vec3_cross(edge_b, offset), dual));
}

/* 1 - cos of the cone that a sphere fills, or 0 from on or inside it. */
INLINE float sphere_cap_height(SphereLight sphere, Vec3 from) {
    const Vec3 offset = vec3_sub(sphere.centre, from);
    const float sin_squared = square(sphere.radius) / vec3_dot(offset, offset);
    return sin_squared < 0.999f ? sin_squared / (1.0f + sqrtf(1.0f - sin_squared)) : 0.0f;
}

INLINE ShapeSample sphere_light_sample(SphereLight sphere, float cap_height, Vec3 from, Vec2 u) {
    const Vec3 offset = vec3_sub(from, sphere.centre);
    const float drop = u.x * cap_height;
    const float sin_theta = sqrtf(drop * (2.0f - drop));
    /* The angle at the centre is that between ray and normal, less that at `from`. */
    const float sin_incidence = sin_theta * vec3_length(offset) / sphere.radius;
    const float cos_incidence = complement_root(sin_incidence);
    const float cosine = fmaf(cos_incidence, 1.0f - drop, sin_incidence * sin_theta);
    const float sine = fmaf(sin_incidence, 1.0f - drop, -cos_incidence * sin_theta);
    const float phi = 2.0f * PI * u.y;
    ShapeSample sample;
    sample.normal = vec3_normalize(frame_to_world(
        frame_around(vec3_normalize(offset)), vec3(sine * cosf(phi), sine * sinf(phi), cosine)));
    sample.position = vec3_madd(sample.normal, sphere.radius, sphere.centre);
    sample.margin =
        4.0f * ROUNDING_MARGIN * (vec3_largest(vec3_abs(sphere.centre)) + sphere.radius);
    sample.pdf = 0.5f * INV_PI / cap_height;
    return sample;
}
