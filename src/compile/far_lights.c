/* The lights that a view sets: distant lights, the sky, and maps that are already prepared. */
#include "compile/compile.h"
#include "math/matrix.h"

/* BSDF sampling also finds a map's light, but never a distant light's. */
#define DISTANT_PREFERENCE 8.0f

static FarLight distant_light_make(const LightSource *source) {
    return (FarLight){.strength = source->strength,
                      .probability = DISTANT_PREFERENCE * rgb_mean(source->strength),
                      .direction = vec3_negate(source->direction),
                      .kind = FAR_DISTANT};
}

static FarLight map_light_make(FarLight light, const LightSource *source) {
    const double shrink = 1.0 / cbrtf(fabsf(affine_determinant(&source->to_world)));
    Matrix to_world = matrix_multiply(matrix_from_affine(&source->to_world),
                                      matrix_scaling(shrink, shrink, shrink));
    Matrix to_map;
    if (!isnormal(shrink) || !matrix_invert(to_world, &to_map)) {
        to_world = to_map = matrix_identity();
    }
    light.to_world = matrix_to_affine(to_world);
    light.to_map = matrix_to_affine(to_map);
    if (light.probability > 0.0f) {
        light.probability *= rgb_mean(source->strength) / rgb_mean(light.strength);
    }
    light.strength = source->strength;
    return light;
}

/* On entry each probability holds the light's strength. What a far light gives a point indoors
 * cannot be told from that, so near lights get half of the samples and weak far ones a share. */
static void share_samples(LightView *view, FarLight *lights) {
    float total = 0.0f;
    float lit_count = 0.0f;
    for (uint32_t i = 0; i < view->far_count; i++) {
        total += lights[i].probability;
        lit_count += lights[i].probability > 0.0f ? 1.0f : 0.0f;
    }
    view->near_probability *= lit_count > 0.0f ? 0.5f : 1.0f;
    for (uint32_t i = 0; i < view->far_count; i++) {
        if (lights[i].probability > 0.0f) {
            const float share = lerp_float(lights[i].probability / total, 1.0f / lit_count, 0.25f);
            lights[i].probability = (1.0f - view->near_probability) * share;
        }
    }
}

bool far_lights_compile(const PlacementOptions *options, const ScenePart *own_maps,
                        SceneArrays *arrays, Error *error) {
    LightView *view = &arrays->view.lights;
    FarLight *lights = memory_zeroed(options->source_count, sizeof *lights, error);
    view->far = lights;
    if (!lights) {
        return false;
    }
    for (size_t i = 0; i < options->source_count; i++) {
        const LightSource *source = &options->sources[i];
        if (source->kind == SOURCE_SKY) {
            view->sky = rgb_add(view->sky, source->strength);
        } else if (source->kind == SOURCE_DISTANT) {
            lights[view->far_count++] = distant_light_make(source);
        } else if (source_has_map(source)) {
            const FarLight *map = options->environment ? &options->environment->maps.items->light
                                                       : environment_find(own_maps, source);
            if (!map) {
                return error_set(error, STATUS_BAD_INPUT,
                                 "image %u is no environment map of this world", source->image);
            }
            lights[view->far_count++] = map_light_make(*map, source);
        }
    }
    arrays->counts.lights.far = view->far_count;
    share_samples(view, lights);
    return true;
}
