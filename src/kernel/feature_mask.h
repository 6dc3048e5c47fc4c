/* What a scene uses. Transport functions take a mask of these first. Each kernel variant passes a
 * constant, so that a scene pays only for the features of the smallest variant that covers it. */
#pragma once

#include "math/compat.h"

typedef uint32_t Features;

enum {
    /* Shapes. */
    FEATURE_QUADRICS = 1 << 0,
    FEATURE_INSTANCES = 1 << 1,
    FEATURE_CUTOUTS = 1 << 2, /* Alpha, and back faces that the camera sees through. */
    FEATURE_MATTE = 1 << 3,   /* A shadow floor, or glass that shows a transparent background. */
    FEATURE_PANES = 1 << 4,   /* Thin glass that shadow rays cross. */
    FEATURE_BULGES = 1 << 5,  /* Meshes whose shadow rays start from a curved surface. */

    /* Media. */
    FEATURE_ABSORPTION = 1 << 6, /* Any medium. */
    FEATURE_SCATTERING = 1 << 7, /* Media that scatter, and `interface` boundaries. */

    /* Lights. */
    FEATURE_FAR_LIGHTS = 1 << 8, /* Distant lights, skies and environment maps. */
    FEATURE_SPOTS = 1 << 9,      /* Point lights too. */
    FEATURE_TEXTURED_LIGHTS = 1 << 10,
    FEATURE_INSTANCED_LIGHTS = 1 << 11, /* Shapes that emit within instances. */

    /* Materials. */
    FEATURE_CONDUCTORS = 1 << 12,
    FEATURE_COMMON_MATERIALS = 1 << 13, /* Dielectrics, coated diffuse, diffuse transmission. */
    FEATURE_PRINCIPLED = 1 << 14,       /* glTF's material with glass, clearcoat, sheen or unlit. */
    FEATURE_RARE_LOBES = 1 << 15,       /* The lobes of glTF's material that few models have. */
    FEATURE_RARE_MATERIALS = 1 << 16,   /* Every other material. */

    /* Textures. A shape's alpha and emission may be slots without that feature. */
    FEATURE_IMAGES = 1 << 17,         /* Colours and bumps read straight from an image by uv. */
    FEATURE_TEXTURE_SLOTS = 1 << 18,  /* Any other input that is one image; vertex attributes. */
    FEATURE_RARE_IMAGES = 1 << 19,    /* Slots of floats, or with a mode that glTF lacks. */
    FEATURE_TEXTURE_GRAPHS = 1 << 20, /* Every other use of textures. */

    /* What only pbrt's showpieces use. */
    FEATURE_GRID_MEDIA = 1 << 21, /* Media that vary from place to place, or glow. */
    FEATURE_CURVES = 1 << 22,     /* The hair material too. */
    FEATURE_SUBSURFACE = 1 << 23,
    FEATURE_MEASURED = 1 << 24,
    FEATURE_MOTION = 1 << 25,
    FEATURE_LENSES = 1 << 26,        /* The realistic camera. */
    FEATURE_PROCEDURALS = 1 << 27,   /* Textures made of noise. */
    FEATURE_MASKED_LIGHTS = 1 << 28, /* Portals, and goniometric and projection lights. */

    FEATURE_FILTERED_BUMPS = 1 << 29, /* pbrt's, which go flat where they are too fine to see. */

    FEATURE_GUIDING = 1 << 30, /* No scene has it: a frame adds it once it has learned a field. */

    FEATURES_ALL = INT32_MAX,
    FEATURES_SHOWPIECE = FEATURE_GRID_MEDIA | FEATURE_CURVES | FEATURE_SUBSURFACE |
                         FEATURE_MEASURED | FEATURE_MOTION | FEATURE_LENSES | FEATURE_PROCEDURALS |
                         FEATURE_MASKED_LIGHTS,
    FEATURES_CROSSING = FEATURE_SCATTERING | FEATURE_PANES,
    FEATURES_PBRT_MATERIALS =
        FEATURE_CONDUCTORS | FEATURE_COMMON_MATERIALS | FEATURE_RARE_MATERIALS,
    FEATURES_SIMPLE = FEATURE_QUADRICS | FEATURE_CONDUCTORS,
    /* Interiors in pbrt's format. */
    FEATURES_COMMON = FEATURES_SIMPLE | FEATURE_ABSORPTION | FEATURE_FAR_LIGHTS | FEATURE_SPOTS |
                      FEATURE_COMMON_MATERIALS | FEATURE_IMAGES | FEATURE_RARE_IMAGES |
                      FEATURE_FILTERED_BUMPS,
};
