#include "compile/features.h"

#include "kernel/material/material.h"

Features material_features(const Material *material) {
    const Parts parts = material->prepared.parts;
    const CoatStrides strides = material->prepared.strides;
    if (material->kind == MATERIAL_INTERFACE) {
        return FEATURE_SCATTERING;
    }
    Features features = parts & PART_CONDUCTOR ? FEATURE_CONDUCTORS : 0;
    const bool is_common =
        parts & (PART_DIELECTRIC | PART_MATTE_BEHIND) && !(parts & PART_PRINCIPLED);
    features |= is_common ? FEATURE_COMMON_MATERIALS : 0;
    features |= parts & (PART_COLOUR_IMAGE | PART_BUMP_IMAGE) ? FEATURE_IMAGES : 0;
    features |= parts & PART_BUMP_FILTERED ? FEATURE_FILTERED_BUMPS : 0;
    features |= parts & (PART_PRINCIPLED | PART_UNLIT) ? FEATURE_PRINCIPLED : 0;
    features |= parts & PART_VARYING ? FEATURE_IMAGES | FEATURE_TEXTURE_SLOTS : 0;
    /* A walk goes on from a miss, and past other shapes, as a ray in fog does. */
    features |= parts & PART_SUBSURFACE ? FEATURE_SUBSURFACE | FEATURE_SCATTERING : 0;
    features |= parts & PART_HAIR ? FEATURE_CURVES : 0;
    features |= parts & PART_MEASURED ? FEATURE_MEASURED | FEATURE_COMMON_MATERIALS : 0;
    features |= parts & PART_NODES ? FEATURE_TEXTURE_GRAPHS : 0;
    const bool picks_table = strides.roughness || strides.thickness; /* By `u_mix`. */
    if (picks_table || (parts & ~parts_within(features))) {
        features |= parts & PART_PRINCIPLED ? FEATURE_RARE_LOBES
                                            : FEATURE_RARE_MATERIALS | FEATURE_COMMON_MATERIALS;
    }
    return features;
}

static Features texture_features(const ShadingView *shading, uint32_t texture) {
    return texture == NO_INDEX || texture_is_slot(&shading->textures[texture])
               ? 0
               : FEATURE_TEXTURE_GRAPHS;
}

static Features surface_features(const ShadingView *shading, const Surface *surface) {
    const Parts parts = shading->materials[surface->material].prepared.parts;
    const bool may_read_tangents =
        surface->flags & SURFACE_EXTRAS && parts & (PART_ANISOTROPIC | PART_MIX);
    return (surface->flags & (SURFACE_CUTOUT | SURFACE_SINGLE_SIDED) ? FEATURE_CUTOUTS : 0) |
           (surface->flags & SURFACE_PANE ? FEATURE_PANES : 0) |
           (surface->flags & SURFACE_OF_MODEL ? FEATURE_BULGES : 0) |
           (surface->flags & SURFACE_SHADOW_FLOOR ? FEATURE_MATTE : 0) |
           (may_read_tangents ? FEATURE_IMAGES | FEATURE_TEXTURE_SLOTS : 0) |
           texture_features(shading, surface->alpha.texture) |
           (surface->flags & SURFACE_EMITS ? texture_features(shading, surface->emission_texture)
                                           : 0);
}

static Features lights_features(const Light *lights, size_t count) {
    Features features = 0;
    for (const Light *light = lights; light < lights + count; light++) {
        features |= (light->kind == LIGHT_SPOT ? FEATURE_SPOTS : 0) |
                    (light->flags & LIGHT_BEAM_MAP ? FEATURE_MASKED_LIGHTS : 0) |
                    (light->kind == LIGHT_INSTANCE ? FEATURE_INSTANCED_LIGHTS : 0) |
                    (light->flags & LIGHT_TEXTURED ? FEATURE_TEXTURED_LIGHTS : 0);
    }
    return features;
}

static Features geometry_features(const SceneView *view, const SceneCounts *counts) {
    Features features =
        (counts->quadrics > 0 ? FEATURE_QUADRICS : 0) | (counts->curves > 0 ? FEATURE_CURVES : 0) |
        (counts->motions > 0 ? FEATURE_MOTION : 0) | (counts->lenses > 0 ? FEATURE_LENSES : 0) |
        (counts->object_nodes > 0 ? FEATURE_INSTANCES : 0) |
        lights_features(view->lights.object_lights, counts->lights.object_lights);
    for (size_t i = 0; i < counts->surfaces; i++) {
        features |= surface_features(&view->shading, &view->surfaces[i]);
    }
    return features;
}

static Features nodes_features(const ShadingView *shading, size_t texture_count) {
    Features features = 0;
    for (size_t i = 0; i < texture_count; i++) {
        const Texture *node = &shading->textures[i];
        if (texture_is_slot(node) &&
            !lookup_is_plain(&node->lookup, &shading->images[node->lookup.image])) {
            features |= FEATURE_RARE_IMAGES;
        }
        features |= node->kind >= TEXTURE_DOTS ? FEATURE_PROCEDURALS : 0;
    }
    return features;
}

static Features media_features(const Medium *media, size_t count) {
    Features features = 0;
    for (size_t i = 0; i < count; i++) {
        features |= FEATURE_ABSORPTION | (rgb_is_black(media[i].sigma_s) ? 0 : FEATURE_SCATTERING);
        features |= media[i].kind == MEDIUM_PLAIN ? 0 : FEATURE_SCATTERING | FEATURE_GRID_MEDIA;
    }
    return features;
}

Features scene_features(const SceneArrays *arrays, unsigned groups) {
    const SceneView *view = &arrays->view;
    const SceneCounts *counts = &arrays->counts;
    const bool has_far_lights = view->lights.far_count > 0 || !rgb_is_black(view->lights.sky);
    return (groups & GROUP_SHADING ? media_features(view->media, counts->media) |
                                         nodes_features(&view->shading, counts->shading.textures)
                                   : 0) |
           (groups & GROUP_GEOMETRY ? geometry_features(view, counts) : 0) |
           (groups & GROUP_TOP_LIGHTS ? lights_features(view->lights.near, counts->lights.near)
                                      : 0) |
           (groups & GROUP_PLACEMENT && has_far_lights ? FEATURE_FAR_LIGHTS : 0) |
           (groups & GROUP_PLACEMENT && counts->lights.portals > 0 ? FEATURE_MASKED_LIGHTS : 0);
}
