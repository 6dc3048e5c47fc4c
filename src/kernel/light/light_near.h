/* Lights that have a place: emitting shapes, points and spots. */
#pragma once

#include "kernel/geometry/cutout.h"
#include "kernel/light/beam_map.h"
#include "kernel/light/light_sample.h"
#include "kernel/light/light_shapes.h"

/* `normal` is the shape's, before any flip, and `direction` points at the light. */
INLINE bool light_faces(uint32_t flags, Vec3 normal, Vec3 direction) {
    return flags & LIGHT_TWO_SIDED ||
           (vec3_dot(normal, direction) < 0.0f) != ((flags & LIGHT_FLIPPED) != 0);
}

INLINE Rgb surface_emission_tint(Features features, const SceneView *scene, const SurfaceHit *hit) {
    const Input tint = input_texture(AT(scene->surfaces, hit->surface).emission_texture);
    return input_rgb_at(features | FEATURE_TEXTURE_SLOTS, &scene->shading, tint, &hit->point);
}

/* The factor on a textured light's radiance, times the chance that a ray would stop there.
 * `position` is in the light's own space, and `instance` is NULL if that is the world. */
OUTLINE Rgb light_tint_at(Features features, const SceneView *scene, const Light *light,
                          const TreeInstance *instance, Vec3 position) {
    SurfaceHit hit;
    if (!(features & FEATURE_QUADRICS) || light->kind == LIGHT_TRIANGLE) {
        hit = surface_on_triangle(features, scene, light->index, light->corners,
                                  triangle_weights_at(light->corners, position));
    } else {
        hit = shape_surface_at(scene, light->index, position);
    }
    if (instance) {
        surface_transform(&instance->to_world, &instance->to_object, &hit);
    }
    const float opacity =
        light->flags & LIGHT_UNSEEN ? 1.0f : surface_opacity(features, scene, &hit);
    return rgb_scale(surface_emission_tint(features, scene, &hit), opacity);
}

INLINE LightSample spot_light_sample(const Light *light, Vec3 from) {
    const SpotLight *spot = &light->spot;
    const Vec3 offset = vec3_sub(spot->position, from);
    const float distance_squared = vec3_dot(offset, offset);
    LightSample sample = light_sample_none();
    sample.direction = vec3_normalize(offset);
    sample.is_far = false;
    sample.end = spot->position;
    const float cosine = -vec3_dot(sample.direction, spot->direction);
    const float ramp = saturate_float((cosine - spot->cos_outer) /
                                      max_float(spot->cos_inner - spot->cos_outer, 1e-9f));
    float falloff = square(ramp);
    falloff *= light->flags & LIGHT_SQUARED_FALLOFF ? 1.0f : fmaf(-2.0f, ramp, 3.0f);
    if (spot->range > 0.0f) {
        falloff *= saturate_float(1.0f - square(distance_squared / square(spot->range)));
    }
    if (distance_squared > 0.0f) {
        sample.weight = rgb_scale(light->strength, falloff / distance_squared);
    }
    return sample;
}

INLINE float light_cap_height(const Light *light, Vec3 from) {
    return light->kind == LIGHT_SPHERE ? sphere_cap_height(light->sphere, from) : 0.0f;
}

INLINE ShapeSample light_shape_sample(Features features, const SceneView *scene, const Light *light,
                                      Vec3 from, Vec2 u) {
    if (!(features & FEATURE_QUADRICS) || light->kind == LIGHT_TRIANGLE) {
        return triangle_light_sample(light->corners, from, u);
    }
    const float cap_height = light_cap_height(light, from);
    if (cap_height > 0.0f) {
        return sphere_light_sample(light->sphere, cap_height, from, u);
    }
    return shape_sample(scene, light->index, from, u);
}

INLINE bool light_shines_from(const Light *light, const ShapeSample *shape, Vec3 from) {
    return light_faces(light->flags, shape->normal, vec3_sub(shape->position, from)) &&
           shape->pdf > 0.0f && shape->pdf < INFINITY;
}

/* Before any tint. */
INLINE LightSample light_sample_on_shape(const Light *light, const ShapeSample *shape, Vec3 from) {
    const Vec3 offset = vec3_sub(shape->position, from);
    /* The shadow ray's own rounding grows with its length. */
    const float margin = fmaf(vec3_length(offset), 4.0f * ROUNDING_MARGIN, shape->margin);
    LightSample sample;
    sample.direction = vec3_normalize(offset);
    sample.is_far = false;
    sample.end = position_lift(shape->position, shape->normal, margin, vec3_negate(offset));
    sample.weight = rgb_scale(light->strength, 1.0f / shape->pdf);
    sample.pdf = light->flags & LIGHT_UNSEEN ? 0.0f : shape->pdf;
    return sample;
}

INLINE LightSample near_light_sample(Features features, const SceneView *scene, uint32_t index,
                                     Vec3 from, Vec2 u) {
    const Light light = LOAD(AT(scene->lights.near, index));
    if (features & FEATURE_SPOTS && light.kind == LIGHT_SPOT) {
        LightSample sample = spot_light_sample(&light, from);
        if (features & FEATURE_MASKED_LIGHTS && light.flags & LIGHT_BEAM_MAP) {
            sample.weight = rgb_mul(sample.weight, beam_map_lookup(scene->shading, light.index,
                                                                   vec3_negate(sample.direction)));
        }
        return sample;
    }
    const ShapeSample shape = light_shape_sample(features, scene, &light, from, u);
    if (!light_shines_from(&light, &shape, from)) {
        return light_sample_none();
    }
    LightSample sample = light_sample_on_shape(&light, &shape, from);
    if (features & FEATURE_TEXTURED_LIGHTS && light.flags & LIGHT_TEXTURED) {
        const Rgb tint =
            light_tint_at(features, scene, &AT(scene->lights.near, index), NULL, shape.position);
        sample.weight = rgb_mul(sample.weight, tint);
    }
    return sample;
}

/* The density with which `near_light_sample` gives a point of an emitting shape. */
INLINE float near_light_pdf(Features features, const SceneView *scene, const Light *light,
                            Vec3 from, Vec3 position) {
    if (!(features & FEATURE_QUADRICS) || light->kind == LIGHT_TRIANGLE) {
        const TriangleView view = triangle_view(light->corners, from);
        return triangle_view_pdf(&view, from, position);
    }
    const float cap_height = light_cap_height(light, from);
    if (cap_height > 0.0f) {
        return 0.5f * INV_PI / cap_height;
    }
    return shape_pdf(scene, light->index, from, position);
}

/* What a ray along `direction` sees of the light that it has hit. */
INLINE Rgb near_light_radiance(Features features, const SceneView *scene, const Light *light,
                               const SurfaceHit *hit, Vec3 direction) {
    bool faces;
    if (!(features & (FEATURE_QUADRICS | FEATURE_TEXTURED_LIGHTS)) ||
        light->kind == LIGHT_TRIANGLE) {
        const Vec3 winding = vec3_cross(vec3_sub(light->corners[1], light->corners[0]),
                                        vec3_sub(light->corners[2], light->corners[0]));
        faces = light_faces(light->flags, winding, direction);
    } else {
        faces = light_faces(light->flags & LIGHT_TWO_SIDED, hit->point.geometric_normal, direction);
    }
    if (!faces) {
        return rgb_grey(0.0f);
    }
    return features & FEATURE_TEXTURED_LIGHTS && light->flags & LIGHT_TEXTURED
               ? rgb_mul(light->strength, surface_emission_tint(features, scene, hit))
               : light->strength;
}
