/* Chooses one of all the scene's lights and samples it. One number makes every choice and then
 * places the sample, so that stratification carries through. */
#pragma once

#include "kernel/light/light_far.h"
#include "kernel/light/light_instanced.h"
#include "kernel/light/portal.h"

INLINE const FarLight *far_light_choose(const LightView *lights, float *u) {
    float left = 1.0f - lights->near_probability;
    for (uint32_t i = 0; i < lights->far_count; i++) {
        const float probability = AT(lights->far, i).probability;
        if (probability > 0.0f && sample_choose(u, min_float(probability / left, 1.0f))) {
            return &AT(lights->far, i);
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
        LightChoice choice = light_choice_begin(u.x, spare, probability);
        const uint32_t index =
            light_tree_sample(lights, TREE_OF_WORLD, lights->root, receiver, &choice);
        if (index == NO_INDEX) {
            return sample;
        }
        if (features & FEATURE_INSTANCED_LIGHTS && AT(lights->near, index).kind == LIGHT_INSTANCE) {
            return instanced_light_sample(features, scene, &AT(lights->near, index), receiver,
                                          choice, u.y);
        }
        probability = choice.probability;
        sample = near_light_sample(features, scene, index, receiver.position, vec2(choice.u, u.y));
    } else {
        const FarLight *light =
            features & FEATURE_FAR_LIGHTS ? far_light_choose(lights, &u.x) : NULL;
        if (!light) {
            return sample;
        }
        probability = light->probability;
        sample = features & FEATURE_MASKED_LIGHTS && light->portal_count > 0
                     ? portal_sky_sample(scene, light, receiver, u, spare.x)
                     : far_light_sample(scene, light, receiver.normal, u);
    }
    return light_sample_chosen(sample, probability);
}

/* The light of a primitive that a ray has hit. */
typedef struct LightHit {
    const Light *light;
    const TreeInstance *instance; /* NULL if the light is in the world's own space. */
} LightHit;

/* `index` is that of a triangle or quadric of `surface`, which emits. */
INLINE LightHit light_hit_find(Features features, const SceneView *scene, const Surface *surface,
                               uint32_t instance, uint32_t index) {
    const bool is_instanced = features & FEATURE_INSTANCED_LIGHTS && instance != NO_INDEX &&
                              AT(scene->instances, instance).light != NO_INDEX;
    index += surface->light_offset;
    if (features & FEATURE_TEXTURED_LIGHTS && surface->flags & SURFACE_DIM_IN_PART) {
        index = AT(scene->lights.indices, index);
    }
    const LightHit hit = {
        &AT_EITHER(is_instanced, scene->lights.object_lights, scene->lights.near, index),
        is_instanced ? &AT(scene->instances, instance) : NULL};
    return hit;
}

/* What a ray along `direction` sees of it. */
INLINE Rgb light_radiance(Features features, const SceneView *scene, LightHit hit,
                          const SurfaceHit *at, Vec3 direction) {
    /* A triangle's side is told by its corners, which are in its own space. */
    if (hit.instance && hit.light->kind == LIGHT_TRIANGLE) {
        direction = affine_vector(&hit.instance->to_object, direction);
    }
    const Rgb radiance = near_light_radiance(features, scene, hit.light, at, direction);
    return hit.instance ? rgb_scale(radiance, instance_dimming(hit.instance, hit.light,
                                                               at->point.geometric_normal))
                        : radiance;
}

/* The density with which `light_sample` gives a point of it. */
INLINE float light_pdf(Features features, const SceneView *scene, Receiver receiver, LightHit hit,
                       Vec3 position) {
    if (features & FEATURE_TEXTURED_LIGHTS && hit.light->kind == LIGHT_DIM) {
        return 0.0f;
    }
    const LightView *lights = &scene->lights;
    const uint32_t trail =
        (hit.instance ? &AT(lights->near, hit.instance->light) : hit.light)->trail;
    const float chance =
        lights->near_probability *
        light_tree_probability(lights, TREE_OF_WORLD, lights->root, receiver, trail);
    const float pdf =
        hit.instance
            ? instanced_light_pdf(features, scene, hit.instance, hit.light, receiver, position)
            : near_light_pdf(features, scene, hit.light, receiver.position, position);
    return max_float(chance * pdf, 0.0f);
}
