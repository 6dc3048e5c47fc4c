/* Materials as the scene stores them. `material_default` in scene/material.h fills one in. */
#pragma once

#include "transport/texture_types.h"

typedef enum MaterialKind {
    MATERIAL_DIFFUSE,
    MATERIAL_COATED_DIFFUSE,
    MATERIAL_CONDUCTOR,
    MATERIAL_COATED_CONDUCTOR,
    MATERIAL_DIELECTRIC,
    MATERIAL_THIN_DIELECTRIC,
    MATERIAL_DIFFUSE_TRANSMISSION,
    MATERIAL_PRINCIPLED, /* glTF's metallic-roughness, with its extensions. */
    MATERIAL_UNLIT,      /* Shows `colour` and scatters nothing. */
    MATERIAL_MIX,
    MATERIAL_INTERFACE, /* Only the boundary of a medium. */
} MaterialKind;

/* GGX alpha along dp/du and dp/dv, or its square if the material's `remap_roughness` is set. */
typedef struct Roughness {
    Input u, v;
} Roughness;

typedef struct ConductorInputs {
    Input eta, k; /* Unused when the material's `from_reflectance` is set. */
    Roughness roughness;
} ConductorInputs;

/* A dielectric surface: glass, or the coat of a layered material. */
typedef struct DielectricInputs {
    Roughness roughness;
    Input thickness, albedo, g; /* The layer under a coat. */
    float eta;
    uint32_t max_depth; /* Of the walk inside that layer. */
} DielectricInputs;

/* Named and scaled as in the glTF specification. */
typedef struct PrincipledInputs {
    Input metallic, roughness, transmission;
    Input specular, specular_colour;
    Input clearcoat, clearcoat_roughness;
    Input sheen_colour, sheen_roughness;
    uint32_t clearcoat_normal_map;
    float clearcoat_normal_scale;
    float ior;
    bool solid; /* Bounds a volume and refracts; otherwise a thin wall. */
} PrincipledInputs;

typedef struct MixInputs {
    Input amount;          /* The share of the second material. */
    uint32_t materials[2]; /* No chain of mixes leads back to itself. */
} MixInputs;

typedef struct Material {
    MaterialKind kind;
    uint32_t normal_map; /* An RGB texture in [0, 1], or NO_INDEX. It overrides `bump`. */
    float normal_scale;
    bool remap_roughness;
    bool from_reflectance; /* A conductor given by `colour`. */
    bool vertex_colours;   /* They multiply `colour`. */
    Input colour;          /* Reflectance, or base colour. */
    Input bump;            /* A height, if it has a texture. */
    Input transmittance;
    ConductorInputs conductor;
    DielectricInputs dielectric;
    PrincipledInputs principled;
    MixInputs mix;
} Material;
