/* Chooses one of all the scene's lights and samples it. One number makes every choice and then
 * places the sample, so that stratification carries through. */
#pragma once

#include "kernel/light/light_far.h"
#include "kernel/light/light_near.h"
#include "kernel/light/light_tree.h"

INLINE const FarLight *far_light_choose(const LightView *lights, float *u) {
    float left = 1.0f - lights->near_probability;
    for (uint32_t i = 0; i < lights->far_count; i++) {
        const float probability = lights->far[i].probability;
        if (probability > 0.0f && sample_choose(u, min_float(probability / left, 1.0f))) {
            return &lights->far[i];
        }
        left = max_float(left - probability, FLT_MIN);
    }
    return NULL;
}

INLINE LightSample light_sample(Features features, const SceneView *scene, Receiver receiver,
                                Vec2 u, Vec2 spare) {
    const LightView *lights = &scene->lights;
    LightSample sample = light_sample_none();
    float probability = lights->near_probability;
    if (features & FEATURE_FAR_LIGHTS ? sample_choose(&u.x, probability) : probability > 0.0f) {
        const uint32_t index = light_tree_sample(lights, receiver, &u.x, spare, &probability);
        if (index == NO_INDEX) {
            return sample;
        }
        sample = near_light_sample(features, scene, index, receiver.position, u);
    } else {
        const FarLight *light =
            features & FEATURE_FAR_LIGHTS ? far_light_choose(lights, &u.x) : NULL;
        if (!light) {
            return sample;
        }
        probability = light->probability;
        sample = far_light_sample(scene, light, u);
    }
    sample.weight = rgb_scale(sample.weight, 1.0f / probability);
    sample.pdf *= probability;
    return sample;
}

/* The density with which `light_sample` gives a point of an emitting shape. */
INLINE float light_pdf(Features features, const SceneView *scene, Receiver receiver,
                       const Light *light, Vec3 position) {
    const LightView *lights = &scene->lights;
    const float pdf = lights->near_probability *
                      light_tree_probability(lights, receiver, light->trail) *
                      near_light_pdf(features, scene, light, receiver.position, position);
    return max_float(pdf, 0.0f);
}
