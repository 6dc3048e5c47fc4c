/* What a scene uses. Transport functions take a mask of these first. Each kernel variant passes a
 * constant, so that a scene pays only for the features of the smallest variant that covers it. */
#pragma once

#include "math/compat.h"

typedef uint32_t Features;

enum {
    FEATURE_QUADRICS = 1 << 0,
    FEATURE_INSTANCES = 1 << 1,
    FEATURE_CUTOUTS = 1 << 2,    /* Alpha, and back faces that the camera sees through. */
    FEATURE_ABSORPTION = 1 << 3, /* Any medium. */
    FEATURE_SCATTERING = 1 << 4, /* Media that scatter, and `interface` boundaries. */
    FEATURE_FAR_LIGHTS = 1 << 5, /* Distant lights, skies and environment maps. */
    FEATURE_TEXTURED_LIGHTS = 1 << 6,
    FEATURE_CONDUCTORS = 1 << 7,
    FEATURE_COMMON_MATERIALS = 1 << 8, /* Dielectrics, coated diffuse, diffuse transmission. */
    FEATURE_RARE_MATERIALS = 1 << 9,   /* Every other material. */
    FEATURE_IMAGES = 1 << 10,          /* Colours and bumps read straight from an image by uv. */
    FEATURE_TEXTURE_GRAPHS = 1 << 11,  /* Every other use of textures and vertex attributes. */
    FEATURE_SPOTS = 1 << 12,           /* Point lights too. */
    FEATURES_ALL = (1 << 13) - 1,
};
