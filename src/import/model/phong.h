/* A material as MTL, FBX and Collada describe one: Phong's, with the physical keys added since. */
#pragma once

#include "math/rgb.h"

#define PHONG_ABSENT (-1.0f)
#define PHONG_DEFAULT_GREY 0.6f
#define CLAY_REFLECTANCE 0.62f /* Of a mesh with no material. */

typedef enum MapKind {
    MAP_DIFFUSE,
    MAP_BASE_COLOUR,
    MAP_SPECULAR,
    MAP_EMISSIVE,
    MAP_EMISSION_COLOUR,
    MAP_HEIGHT,
    MAP_NORMALS,
    MAP_CAMERA_NORMALS,
    MAP_OPACITY,
    MAP_METAL,
    MAP_ROUGHNESS,
    MAP_SHEEN,
    MAP_SHININESS, /* From here on, a map only gets a warning. */
    MAP_DISPLACEMENT,
    MAP_REFLECTION,
    MAP_KIND_COUNT,
} MapKind;

/* Readers need not check the numbers. */
typedef struct Phong {
    Rgb diffuse, specular, emissive, filter, sheen;
    float exponent, opacity, ior, illumination;
    float roughness; /* Or PHONG_ABSENT. */
    float metallic, clearcoat, clearcoat_roughness;
} Phong;

static inline Phong phong_default(void) {
    return (Phong){.diffuse = rgb_grey(PHONG_DEFAULT_GREY),
                   .filter = rgb_grey(1.0f),
                   .opacity = 1.0f,
                   .ior = 1.0f,
                   .roughness = PHONG_ABSENT};
}
