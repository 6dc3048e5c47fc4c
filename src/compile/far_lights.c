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

static bool sources_are_one_sky(const LightSource *a, const LightSource *b) {
    const Vec3 left[] = {
        {a->strength.r, a->strength.g, a->strength.b}, a->to_world.x, a->to_world.y, a->to_world.z};
    const Vec3 right[] = {
        {b->strength.r, b->strength.g, b->strength.b}, b->to_world.x, b->to_world.y, b->to_world.z};
    bool same = a->has_portal && b->has_portal && a->kind == b->kind && a->image == b->image;
    for (size_t i = 0; same && i < (source_has_map(a) ? COUNT_OF(left) : 1); i++) {
        same = left[i].x == right[i].x && left[i].y == right[i].y && left[i].z == right[i].z;
    }
    return same;
}

static bool source_repeats_sky(const PlacementOptions *options, const LightSource *source) {
    for (const LightSource *earlier = options->sources; source->has_portal && earlier < source;
         earlier++) {
        if (sources_are_one_sky(earlier, source)) {
            return true;
        }
    }
    return false;
}

/* Gives a light the windows of `source`, and of every later source that is the same sky. */
static void portals_gather(const PlacementOptions *options, const LightSource *source,
                           FarLight *light, SceneArrays *arrays) {
    Portal *portals = (Portal *)arrays->view.lights.portals;
    size_t *count = &arrays->counts.lights.portals;
    light->first_portal = (uint32_t)*count;
    for (const LightSource *other = source; other < options->sources + options->source_count;
         other++) {
        if (sources_are_one_sky(source, other)) {
            const Vec3 *p = other->portal;
            portals[(*count)++] = (Portal){{p[0], p[2], p[1]}};
            portals[(*count)++] = (Portal){{p[0], p[3], p[2]}};
        }
    }
    light->portal_count = (uint32_t)*count - light->first_portal;
    light->kind = source_has_map(source) ? FAR_PORTAL_MAP : FAR_PORTAL_SKY;
    light->strength = source->strength;
    light->probability += PI * rgb_mean(source->strength); /* Even an even sky needs samples. */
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
    view->portals = memory_zeroed(options->source_count, 2 * sizeof(Portal), error);
    arrays->counts.lights.portals = 0;
    if (!lights || !view->portals) {
        return false;
    }
    for (size_t i = 0; i < options->source_count; i++) {
        const LightSource *source = &options->sources[i];
        if (source_repeats_sky(options, source)) {
            continue;
        }
        if (source->kind == SOURCE_SKY && source->has_portal) {
            portals_gather(options, source, &lights[view->far_count++], arrays);
        } else if (source->kind == SOURCE_SKY) {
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
            FarLight *light = &lights[view->far_count++];
            *light = map_light_make(*map, source);
            if (source->has_portal) {
                portals_gather(options, source, light, arrays);
            }
        }
    }
    arrays->counts.lights.far = view->far_count;
    share_samples(view, lights);
    return true;
}
