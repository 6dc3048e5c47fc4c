#include "compile/features.h"

/* Vertex extras are loaded only with texture graphs, though not only materials' graphs use them. */
static bool surface_reads_extras(const Surface *surface, const Material *material) {
    const bool may_use_second_uv =
        surface->flags & SURFACE_EMITS && surface->emission_texture != NO_INDEX;
    const bool may_use_tangents = material->prepared.parts & (PART_ANISOTROPIC | PART_MIX);
    return surface->flags & SURFACE_EXTRAS && (may_use_second_uv || may_use_tangents);
}

static Features surface_features(const Surface *surface, const Material *material) {
    return (surface->flags & SURFACE_CUTOUT ? FEATURE_CUTOUTS : 0) |
           (surface_reads_extras(surface, material) ? FEATURE_IMAGES | FEATURE_TEXTURE_GRAPHS : 0);
}

static Features light_features(const Light *light) {
    return (light->kind == LIGHT_SPOT ? FEATURE_SPOTS : 0) |
           (light->flags & LIGHT_TEXTURED ? FEATURE_TEXTURED_LIGHTS : 0);
}

static Features medium_features(const Medium *medium) {
    return FEATURE_ABSORPTION | (rgb_is_black(medium->sigma_s) ? 0 : FEATURE_SCATTERING);
}

Features world_features(const SceneArrays *arrays, Features materials) {
    const SceneView *view = &arrays->view;
    const SceneCounts *counts = &arrays->counts;
    Features features = materials | (counts->quadrics > 0 ? FEATURE_QUADRICS : 0) |
                        (counts->instances > 0 ? FEATURE_INSTANCES : 0);
    for (size_t i = 0; i < counts->surfaces; i++) {
        const Surface *surface = &view->surfaces[i];
        features |= surface_features(surface, &view->shading.materials[surface->material]);
    }
    for (size_t i = 0; i < counts->lights.near; i++) {
        features |= light_features(&view->lights.near[i]);
    }
    for (size_t i = 0; i < counts->media; i++) {
        features |= medium_features(&view->media[i]);
    }
    return features;
}

Features placement_features(const SceneArrays *arrays) {
    const LightView *lights = &arrays->view.lights;
    return lights->far_count > 0 || !rgb_is_black(lights->sky) ? FEATURE_FAR_LIGHTS : 0;
}
