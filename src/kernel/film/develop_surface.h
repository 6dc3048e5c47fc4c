/* Writes the layers of the first surface. They are traced, and need no film. */
#pragma once

#include "kernel/film/develop.h"
#include "kernel/film/first_surface.h"

INLINE void develop_first_surface(const SceneView *scene, const TraceSettings *settings,
                                  const DevelopTarget *target, int x, int y) {
    const FirstSurface surface =
        first_surface_at(scene, settings, x, y, target->layers[TESSERA_LAYER_ALBEDO] != NULL);
    const Vec3 normal = affine_vector(&target->normals_to_pose, surface.normal);
    const size_t pixel = rect_index(target->crop, x, y);
    layer_store_float(target, TESSERA_LAYER_DEPTH, pixel, surface.depth * target->depth_to_pose);
    layer_store_rgb(target, TESSERA_LAYER_NORMAL, pixel, rgb(normal.x, normal.y, normal.z));
    layer_store_rgb(target, TESSERA_LAYER_ALBEDO, pixel, surface.albedo);
    layer_store_float(target, TESSERA_LAYER_OBJECT, pixel, (float)surface.object);
    layer_store_float(target, TESSERA_LAYER_MATERIAL, pixel, (float)surface.material);
    const float is_hit = surface.material > 0 ? 1.0f : 0.0f;
    const Vec3 p =
        vec3_madd(surface.position, target->depth_to_pose, vec3_scale(target->origin, is_hit));
    layer_store_rgb(target, TESSERA_LAYER_POSITION, pixel, rgb(p.x, p.y, p.z));
    layer_store_rgb(target, TESSERA_LAYER_UV, pixel, rgb(surface.uv.x, surface.uv.y, is_hit));
}
