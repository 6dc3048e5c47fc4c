/* Where an instance is at a ray's time. */
#pragma once

#include "kernel/ray.h"
#include "kernel/scene_view.h"

/* Its maps are rounded afresh for each ray, so a ray must start this much further off it. */
#define MOVING_MARGIN_FACTOR 4.0f

INLINE bool instance_moves(Features features, const TreeInstance *instance) {
    return features & FEATURE_MOTION && instance->motion != 0;
}

/* At a moment when the instance is flat, this takes every ray out of reach of it. */
INLINE Affine moving_inverse(const Affine *m) {
    const float size =
        vec3_largest(vec3_max(vec3_abs(m->x), vec3_max(vec3_abs(m->y), vec3_abs(m->z))));
    const float unit = 1.0f / size;
    const Vec3 x = vec3_scale(m->x, unit), y = vec3_scale(m->y, unit), z = vec3_scale(m->z, unit);
    const Vec3 a = vec3_cross(y, z), b = vec3_cross(z, x), c = vec3_cross(x, y);
    const float scale = unit / vec3_dot(x, a);
    Affine inverse = affine_identity();
    inverse.origin = vec3(8.0f * RAY_FAR, 8.0f * RAY_FAR, 8.0f * RAY_FAR);
    if (fabsf(scale) < RAY_FAR) {
        inverse.x = vec3_scale(vec3(a.x, b.x, c.x), scale);
        inverse.y = vec3_scale(vec3(a.y, b.y, c.y), scale);
        inverse.z = vec3_scale(vec3(a.z, b.z, c.z), scale);
        inverse.origin = vec3_negate(affine_vector(&inverse, m->origin));
    }
    return inverse;
}

/* For an instance that moves. */
OUTLINE TreeInstance instance_at(const SceneView *scene, const TreeInstance *instance, float time) {
    TreeInstance moved = *instance;
    moved.to_world = motion_at(&AT(scene->motions, instance->motion - 1), time);
    moved.to_object = moving_inverse(&moved.to_world);
    return moved;
}
