/* The stages in their plain order, for a CPU thread, which follows one path at a time. */
#pragma once

#include "kernel/path/path_advance.h"

INLINE void path_trace_shadow(Features features, const SceneView *scene, Path *path, Shadow shadow,
                              float time, uint32_t *ray_count) {
    for (;;) {
        const Hit hit = scene_intersect(features, scene, &shadow.ray, RAY_SHADOW, time);
        ++*ray_count;
        if (hit.primitive == NO_INDEX) {
            path_add_shadow(features, scene, path, shadow);
            return;
        }
        if (!tag_is_crossable(features, scene_primitive(features, scene, hit)->rows[0].tag)) {
            return;
        }
        shadow = shadow_cross(features, scene, shadow, hit, time);
        if (rgb_is_black(shadow.light.radiance)) {
            return;
        }
    }
}

/* Traces the path's ray and what follows from it. False once the path is ready to finish. */
INLINE bool path_trace_segment(Features features, const PathContext *context, Path *path,
                               SubsurfaceWalk *walk, uint32_t *ray_count) {
    const SceneView *scene = context->scene;
    const float time = path_time(features, context->settings, path);
    const Hit hit = scene_intersect(features, scene, &path->ray, path_ray_kind(path), time);
    ++*ray_count;
    if (hit.primitive == NO_INDEX && !path_may_scatter_in_flight(features, scene, path)) {
        path_escape(features, context, path);
        return false;
    }
    Shadow shadow = {0};
    const PathRays rays = path_advance(features, context, path, hit, walk, &shadow);
    if (rays.shadow) {
        path_trace_shadow(features, scene, path, shadow, time, ray_count);
    }
    return rays.onward;
}
