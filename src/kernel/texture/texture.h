/* The value of a material's or shape's parameter at a point. */
#pragma once

#include "kernel/feature_mask.h"
#include "kernel/geometry/surface_point.h"
#include "kernel/texture/texture_direct.h"
#include "kernel/texture/texture_graph.h"
#include "kernel/texture/texture_slot.h"

INLINE TexturePoint texture_point(const SurfacePoint *point) {
    const TexturePoint result = {point->position, point->geometric_normal, point->uv,
                                 point->second_uv};
    return result;
}

/* An input with a texture needs FEATURE_TEXTURE_SLOTS if that is a slot, and else the graphs.
 * `footprint` may be NULL. */
INLINE Rgb input_rgb_over(Features features, const ShadingView *view, Input input,
                          const SurfacePoint *point, const Footprint *footprint) {
    if (!(features & (FEATURE_TEXTURE_SLOTS | FEATURE_TEXTURE_GRAPHS)) ||
        input.texture == NO_INDEX) {
        return input.value;
    }
    return rgb_mul(
        input.value,
        features & FEATURE_TEXTURE_GRAPHS
            ? texture_evaluate(features, *view, input.texture, texture_point(point), footprint)
            : texture_slot_evaluate(features, view, input.texture, point->uv, point->second_uv));
}

INLINE Rgb input_rgb_at(Features features, const ShadingView *view, Input input,
                        const SurfacePoint *point) {
    return input_rgb_over(features, view, input, point, NULL);
}

INLINE float input_float_at(Features features, const ShadingView *view, Input input,
                            const SurfacePoint *point) {
    return input_rgb_at(features, view, input, point).r;
}
