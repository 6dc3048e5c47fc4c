/* Lights within instances. They are chosen and sampled in their object's space, from where the
 * receiver lies in it, and the result is carried out to the world. */
#pragma once

#include "kernel/light/light_near.h"
#include "kernel/light/light_tree.h"

INLINE Receiver receiver_in(const TreeInstance *instance, Receiver receiver) {
    const Vec3 normal = affine_normal(&instance->to_world, receiver.normal);
    const Receiver own = {affine_point(&instance->to_object, receiver.position),
                          vec3_dot(normal, normal) > 0.0f ? vec3_normalize(normal) : normal};
    return own;
}

/* Turns a density per solid angle in the object's space into one in the world. */
INLINE float pdf_out_of(const TreeInstance *instance, Vec3 own_offset, float own_pdf) {
    const Vec3 stretched = affine_vector(&instance->to_world, vec3_normalize(own_offset));
    return own_pdf * cube(vec3_length(stretched)) / fabsf(affine_determinant(&instance->to_world));
}

/* The factor on a light's radiance where its unit normal in the world is this. */
INLINE float instance_dimming(const TreeInstance *instance, const Light *light, Vec3 normal) {
    return light->flags & LIGHT_FIXED_POWER
               ? vec3_length(affine_normal(&instance->to_world, normal)) /
                     fabsf(affine_determinant(&instance->to_world))
               : 1.0f;
}

INLINE ShapeSample shape_sample_out_of(const TreeInstance *instance, Vec3 own_from,
                                       ShapeSample own) {
    const Vec3 normal = affine_normal(&instance->to_object, own.normal);
    const float stretch = inverse_sqrt(vec3_dot(normal, normal));
    ShapeSample sample;
    sample.position = affine_point(&instance->to_world, own.position);
    sample.normal = vec3_scale(normal, stretch);
    /* The point is rounded on its way out, and the shadow ray on its way in. */
    sample.margin =
        fmaf(own.margin, stretch, 2.0f * transform_rounding(&instance->to_world, own.position));
    sample.pdf = pdf_out_of(instance, vec3_sub(own.position, own_from), own.pdf);
    return sample;
}

/* Goes on with `choice` from the LIGHT_INSTANCE `whole`, and allows for the chance of all of it. */
OUTLINE LightSample instanced_light_sample(Features features, const SceneView *scene,
                                           const Light *whole, Receiver receiver,
                                           LightChoice choice, float v) {
    const TreeInstance *instance = &AT(scene->instances, whole->index);
    const Receiver own = receiver_in(instance, receiver);
    const uint32_t index =
        light_tree_sample(&scene->lights, TREE_OF_OBJECT, whole->root, own, &choice);
    if (index == NO_INDEX) {
        return light_sample_none();
    }
    const Light *light = &AT(scene->lights.object_lights, index);
    const ShapeSample own_shape =
        light_shape_sample(features, scene, light, own.position, vec2(choice.u, v));
    if (!light_shines_from(light, &own_shape, own.position)) {
        return light_sample_none();
    }
    const ShapeSample shape = shape_sample_out_of(instance, own.position, own_shape);
    LightSample sample = light_sample_on_shape(light, &shape, receiver.position);
    sample.weight = rgb_scale(sample.weight, instance_dimming(instance, light, shape.normal));
    if (light->flags & LIGHT_TEXTURED) {
        sample.weight = rgb_mul(
            sample.weight, light_tint_at(features, scene, light, instance, own_shape.position));
    }
    return light_sample_chosen(sample, choice.probability);
}

/* The density of a point of `light`, once its instance has been chosen. */
OUTLINE float instanced_light_pdf(Features features, const SceneView *scene,
                                  const TreeInstance *instance, const Light *light,
                                  Receiver receiver, Vec3 position) {
    const Receiver own = receiver_in(instance, receiver);
    const Vec3 own_position = affine_point(&instance->to_object, position);
    const uint32_t root = AT(scene->lights.near, instance->light).root;
    const float own_pdf = near_light_pdf(features, scene, light, own.position, own_position);
    return light_tree_probability(&scene->lights, TREE_OF_OBJECT, root, own, light->trail) *
           pdf_out_of(instance, vec3_sub(own_position, own.position), own_pdf);
}
