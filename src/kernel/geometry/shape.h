/* Quadrics as the rest of transport sees them: four functions, which take a shape's index and work
 * in the space round it. And the point that a ray has hit, on any kind of primitive. */
#pragma once

#include "kernel/geometry/curve.h"
#include "kernel/geometry/instance.h"
#include "kernel/geometry/quadric.h"
#include "kernel/geometry/surface.h"

/* A point on an emitting shape. */
typedef struct ShapeSample {
    Vec3 position;
    Vec3 normal; /* Unit, before any flip. */
    float margin;
    float pdf; /* Per solid angle. */
} ShapeSample;

/* Turns a density per area into one per solid angle at `from`. */
INLINE float pdf_from_area(float area_pdf, Vec3 from, Vec3 position, Vec3 normal) {
    const Vec3 offset = vec3_sub(position, from);
    const float distance_squared = vec3_dot(offset, offset);
    return area_pdf * distance_squared * sqrtf(distance_squared) / fabsf(vec3_dot(normal, offset));
}

/* The sample that area sampling makes at a point given in the quadric's own space. */
INLINE ShapeSample quadric_sample_at(const Quadric *quadric, Vec3 from, Vec3 own_position) {
    const Vec3 normal =
        affine_normal(&quadric->to_own, quadric_normal(&quadric->form, own_position));
    const float stretch = fabsf(affine_determinant(&quadric->to_parent)) * vec3_length(normal);
    ShapeSample sample;
    sample.position = affine_point(&quadric->to_parent, own_position);
    sample.normal = vec3_normalize(normal);
    const Vec3 reach = vec3_add(vec3_abs(sample.position), vec3_abs(quadric->to_parent.origin));
    /* The GPU's sine and cosine are good to about 2^-20. */
    sample.margin = 8.0f * ROUNDING_MARGIN * vec3_largest(reach);
    sample.pdf = pdf_from_area(1.0f / (stretch * quadric_area(&quadric->form)), from,
                               sample.position, sample.normal);
    return sample;
}

/* The first hit beyond `t_min`, or INFINITY. */
INLINE float shape_intersect(const SceneView *scene, uint32_t index, Vec3 origin, Vec3 direction,
                             float t_min) {
    const Quadric quadric = LOAD(AT(scene->quadrics, index));
    return quadric_intersect(&quadric.form, affine_point(&quadric.to_own, origin),
                             affine_vector(&quadric.to_own, direction), t_min);
}

/* At the point of the shape that is next to `position`. */
INLINE SurfaceHit shape_surface_at(const SceneView *scene, uint32_t index, Vec3 position) {
    const Quadric *quadric = &AT(scene->quadrics, index);
    SurfaceHit hit;
    hit.surface = quadric->surface;
    hit.margin = 2.0f * ROUNDING_MARGIN * quadric->form.radius;
    hit.bulge = 0.0f;
    quadric_point(&quadric->form, affine_point(&quadric->to_own, position), &hit.point);
    if (AT(scene->surfaces, hit.surface).flags & SURFACE_FLIPPED) {
        hit.point.geometric_normal = vec3_negate(hit.point.geometric_normal);
        hit.point.shading_normal = hit.point.geometric_normal;
    }
    surface_clear_extras(&hit);
    surface_transform(&quadric->to_parent, &quadric->to_own, &hit);
    return hit;
}

INLINE ShapeSample shape_sample(const SceneView *scene, uint32_t index, Vec3 from, Vec2 u) {
    const Quadric *quadric = &AT(scene->quadrics, index);
    return quadric_sample_at(quadric, from, quadric_sample(&quadric->form, u));
}

/* The density with which `shape_sample` gives `position`. */
INLINE float shape_pdf(const SceneView *scene, uint32_t index, Vec3 from, Vec3 position) {
    const Quadric *quadric = &AT(scene->quadrics, index);
    return quadric_sample_at(quadric, from, affine_point(&quadric->to_own, position)).pdf;
}

/* In the world. `ray` is the one that made `hit`, which must be no miss. */
INLINE SurfaceHit surface_at(Features features, const SceneView *scene, const Ray *ray, Hit hit,
                             float time) {
    const Primitive primitive = LOAD(*scene_primitive(features, scene, hit));
    const uint32_t tag = primitive.rows[0].tag;
    const bool instanced = features & FEATURE_INSTANCES && hit.instance != NO_INDEX;
    const TreeInstance *instance = instanced ? &AT(scene->instances, hit.instance) : NULL;
    const bool moves = instanced && instance_moves(features, instance);
    TreeInstance moved;
    if (moves) {
        moved = instance_at(scene, instance, time);
        instance = &moved;
    }
    SurfaceHit surface;
    if (features & FEATURE_QUADRICS && tag_kind(tag) == PRIMITIVE_QUADRIC) {
        Vec3 position = ray_at(ray, hit.t);
        if (instanced) {
            position = affine_point(&instance->to_object, position);
        }
        surface = shape_surface_at(scene, tag_index(tag), position);
    } else if (features & FEATURE_CURVES && tag_kind(tag) == PRIMITIVE_CURVE) {
        Vec3 corners[3], origin = ray->origin, direction = ray->direction;
        primitive_corners(&primitive, corners);
        if (instanced) {
            origin = affine_point(&instance->to_object, origin);
            direction = affine_vector(&instance->to_object, direction);
        }
        surface = curve_surface_at(scene, tag_index(tag), corners, origin, direction, hit);
    } else {
        Vec3 corners[3];
        primitive_corners(&primitive, corners);
        surface = surface_on_triangle(features, scene, tag_index(tag), corners, hit.weights);
    }
    if (instanced) {
        surface_transform(&instance->to_world, &instance->to_object, &surface);
        surface.margin *= moves ? MOVING_MARGIN_FACTOR : 1.0f;
    }
    return surface;
}
