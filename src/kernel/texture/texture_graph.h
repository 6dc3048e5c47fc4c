/* Evaluates any graph of texture nodes, with a stack of its own in place of recursion. */
#pragma once

#include "kernel/feature_mask.h"
#include "kernel/texture/procedural.h"
#include "kernel/texture/texture_image.h"

/* What nodes read of a SurfacePoint. It goes by value, so the caller's can stay in registers. */
typedef struct TexturePoint {
    Vec3 position, normal;
    Vec2 uv, second_uv;
} TexturePoint;

/* The operand that a node waits for. A product has no amount. */
typedef enum NodeStep {
    NODE_STEP_AMOUNT,
    NODE_STEP_A,
    NODE_STEP_B,
} NodeStep;

typedef struct OpenNode {
    const Texture *node;
    NodeStep step;
    float amount;
    Rgb factor, a;
} OpenNode;

INLINE Vec3 texture_coordinates(const Texture *node, const TexturePoint *point) {
    const bool solid = node->kind == TEXTURE_CHECKERBOARD_3D;
    const bool by_uv =
        !solid && (node->mapping == MAPPING_UV || node->mapping == MAPPING_SECOND_UV);
    const Vec2 uv = node->mapping == MAPPING_UV ? point->uv : point->second_uv;
    const Vec3 p =
        affine_point(&node->to_texture, by_uv ? vec3(uv.x, uv.y, 0.0f) : point->position);
    if (solid) {
        return p;
    }
    if (by_uv || node->mapping == MAPPING_PLANAR) {
        return vec3(p.x, p.y, 0.0f);
    }
    const float turns = atan2f(p.y, p.x) * (0.5f * INV_PI);
    if (node->mapping == MAPPING_CYLINDRICAL) {
        return vec3(turns + 0.5f, p.z, 0.0f);
    }
    const float polar = acosf(clamp_float(vec3_normalize(p).z, -1.0f, 1.0f));
    return vec3(polar * INV_PI, turns < 0.0f ? turns + 1.0f : turns, 0.0f);
}

INLINE TexturePoint texture_point_moved(TexturePoint point, Vec3 dp, Vec2 duv) {
    point.position = vec3_add(point.position, dp);
    point.uv = vec2(point.uv.x + duv.x, point.uv.y + duv.y);
    point.second_uv = vec2(point.second_uv.x + duv.x, point.second_uv.y + duv.y);
    return point;
}

/* How far a step moves the node's coordinates from `st`. An angle goes the short way round. */
OUTLINE Vec2 texture_coordinates_step(const Texture *node, TexturePoint moved, Vec3 st) {
    const Vec3 step = vec3_sub(texture_coordinates(node, &moved), st);
    return vec2(node->mapping == MAPPING_CYLINDRICAL ? step.x - rintf(step.x) : step.x,
                node->mapping == MAPPING_SPHERICAL ? step.y - rintf(step.y) : step.y);
}

INLINE ImageLookup lookup_filtered(const ShadingView *view, const Texture *node,
                                   const TexturePoint *point, Vec3 st, const Footprint *footprint) {
    const ImageLookup lookup = node->lookup;
    if (!footprint || !footprint->filters_images || !lookup.first_level) {
        return lookup;
    }
    const int level = image_level_for(
        &AT(view->images, lookup.image),
        texture_coordinates_step(
            node, texture_point_moved(*point, footprint->dpdx, footprint->duvdx), st),
        texture_coordinates_step(
            node, texture_point_moved(*point, footprint->dpdy, footprint->duvdy), st));
    return level > 0 ? lookup_of_level(lookup, lookup.first_level + (uint32_t)level - 1) : lookup;
}

INLINE bool checker_is_odd(Vec3 p) {
    return fraction_of(0.5f * (floorf(p.x) + floorf(p.y) + floorf(p.z))) > 0.0f;
}

INLINE Input input_scaled(Input input, Rgb factor) {
    input.value = rgb_mul(input.value, factor);
    return input;
}

/* Returns the first operand of a product or blend. */
INLINE Input node_open(OpenNode *open, const Texture *node, Rgb factor, Vec3 normal) {
    open->node = node;
    open->factor = factor;
    open->step = node->kind == TEXTURE_SCALE ? NODE_STEP_A : NODE_STEP_AMOUNT;
    if (node->kind == TEXTURE_DIRECTION_MIX) {
        return input_float(1.0f - fabsf(vec3_dot(normal, node->direction)));
    }
    return node->kind == TEXTURE_SCALE ? node->a : node->amount;
}

/* Takes an operand. Returns the next one or, if the node now has all, its result as a constant. */
INLINE Input node_advance(OpenNode *open, Rgb value, int *depth) {
    if (open->step == NODE_STEP_AMOUNT) {
        open->amount = value.r;
        open->step = NODE_STEP_A;
        return open->node->a;
    }
    if (open->step == NODE_STEP_A) {
        open->a = value;
        open->step = NODE_STEP_B;
        return open->node->b;
    }
    --*depth;
    const bool product = open->node->kind == TEXTURE_SCALE;
    const Rgb result = product ? rgb_mul(open->a, value) : rgb_lerp(open->a, value, open->amount);
    return input_rgb(rgb_mul(open->factor, result));
}

/* One step down from an input that has a texture. */
INLINE Input node_enter(Features features, const ShadingView *view, Input input,
                        const TexturePoint *point, const Footprint *footprint, OpenNode *stack,
                        int *depth) {
    const Texture *node = &AT(view->textures, input.texture);
    if (node->kind == TEXTURE_CONSTANT) {
        return input_scaled(node->a, input.value);
    }
    if (node->kind == TEXTURE_SCALE || node->kind == TEXTURE_MIX ||
        node->kind == TEXTURE_DIRECTION_MIX) {
        return node_open(&stack[INDEX_IN(texture stack, TEXTURE_MAX_NESTING, (*depth)++)], node,
                         input.value, point->normal);
    }
    if (features & FEATURE_PROCEDURALS && node->kind > TEXTURE_DOTS) {
        const Vec3 own = affine_point(&node->to_texture, point->position);
        return input_rgb(rgb_mul(input.value, solid_noise_value(node, own, footprint)));
    }
    const Vec3 p = texture_coordinates(node, point);
    if (node->kind == TEXTURE_IMAGE) {
        const ImageLookup lookup = features & FEATURE_FILTERED_BUMPS
                                       ? lookup_filtered(view, node, point, p, footprint)
                                       : node->lookup;
        return input_rgb(rgb_mul(input.value, image_lookup(view, lookup, vec2(p.x, p.y))));
    }
    if (node->kind == TEXTURE_RAMP) {
        return input_rgb(rgb_scale(input.value, vec3_dot(node->direction, p)));
    }
    const bool takes_b = features & FEATURE_PROCEDURALS && node->kind == TEXTURE_DOTS
                             ? is_in_dot(vec2(p.x, p.y))
                             : checker_is_odd(p);
    return input_scaled(takes_b ? node->b : node->a, input.value);
}

/* Nodes must not nest deeper than TEXTURE_MAX_NESTING. `footprint` may be NULL. */
OUTLINE Rgb texture_evaluate(Features features, ShadingView view, uint32_t texture,
                             TexturePoint point, const Footprint *footprint) {
    OpenNode stack[TEXTURE_MAX_NESTING];
    int depth = 0;
    Input input = input_texture(texture);
    for (;;) {
        if (input.texture != NO_INDEX) {
            input = node_enter(features, &view, input, &point, footprint, stack, &depth);
        } else if (depth == 0) {
            return input.value;
        } else {
            input = node_advance(&stack[depth - 1], input.value, &depth);
        }
    }
}
