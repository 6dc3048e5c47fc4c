/* The value of a material's or shape's parameter at a point. */
#pragma once

#include "kernel/feature_mask.h"
#include "kernel/geometry/surface_point.h"
#include "kernel/texture/texture_direct.h"
#include "kernel/texture/texture_graph.h"

INLINE TexturePoint texture_point(const SurfacePoint *point) {
    const TexturePoint result = {point->position, point->geometric_normal, point->uv,
                                 point->second_uv};
    return result;
}

/* Whether a node is what a model's material has: one image, mapped by a set of uvs. */
INLINE bool texture_is_slot(const Texture *node) {
    return node->kind == TEXTURE_IMAGE &&
           (node->mapping == MAPPING_UV || node->mapping == MAPPING_SECOND_UV);
}

/* What `texture_evaluate` gives for such a node. */
OUTLINE Rgb texture_slot_evaluate(ShadingView view, uint32_t texture, Vec2 uv, Vec2 second_uv) {
    const Texture *node = &view.textures[texture];
    const Vec2 chosen = node->mapping == MAPPING_UV ? uv : second_uv;
    const Vec3 p = affine_point(&node->to_texture, vec3(chosen.x, chosen.y, 0.0f));
    return image_lookup(&view, node->lookup, vec2(p.x, p.y));
}

/* An input with a texture needs FEATURE_TEXTURE_SLOTS if that is a slot, and else the graphs. */
INLINE Rgb input_rgb_at(Features features, const ShadingView *view, Input input,
                        const SurfacePoint *point) {
    if (!(features & (FEATURE_TEXTURE_SLOTS | FEATURE_TEXTURE_GRAPHS)) ||
        input.texture == NO_INDEX) {
        return input.value;
    }
    return rgb_mul(input.value,
                   features & FEATURE_TEXTURE_GRAPHS
                       ? texture_evaluate(*view, input.texture, texture_point(point))
                       : texture_slot_evaluate(*view, input.texture, point->uv, point->second_uv));
}

INLINE float input_float_at(Features features, const ShadingView *view, Input input,
                            const SurfacePoint *point) {
    return input_rgb_at(features, view, input, point).r;
}
