/* Materials as the scene stores them. `material_default` in scene/scene.h fills one in. */
#pragma once

#include "kernel/feature_mask.h"
#include "kernel/texture/texture_types.h"

typedef enum MaterialKind {
    MATERIAL_DIFFUSE,
    MATERIAL_COATED_DIFFUSE,
    MATERIAL_CONDUCTOR,
    MATERIAL_COATED_CONDUCTOR,
    MATERIAL_DIELECTRIC,
    MATERIAL_THIN_DIELECTRIC,
    MATERIAL_DIFFUSE_TRANSMISSION,
    MATERIAL_SUBSURFACE,
    MATERIAL_HAIR,
    MATERIAL_PRINCIPLED, /* glTF's metallic-roughness, with its extensions. */
    MATERIAL_UNLIT,      /* Shows `colour` and scatters nothing. */
    MATERIAL_MIX,
    MATERIAL_INTERFACE, /* Only the boundary of a medium. */
    MATERIAL_MEASURED,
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

/* What lies under a dielectric surface, which has its `g`. Lengths are in world units. */
typedef struct SubsurfaceInputs {
    Input sigma_a, sigma_s;
    Input
        mfp; /* With `colour`, in place of those, when the material's `from_reflectance` is set. */
} SubsurfaceInputs;

/* Named as in pbrt, but for the tilt. */
typedef struct HairInputs {
    Input pigments[2]; /* Their sum is the absorption, unless `from_reflectance` is set. */
    Input eta, beta_m, beta_n;
    Input tilt; /* In degrees. */
} HairInputs;

/* Named and scaled as in the glTF specification. */
typedef struct PrincipledInputs {
    Input metallic, roughness, transmission;
    Input specular, specular_colour;
    Input clearcoat, clearcoat_roughness;
    Input sheen_colour, sheen_roughness;
    uint32_t clearcoat_normal_map;
    float clearcoat_normal_scale;
    float ior, film_ior;
    float dispersion; /* 20 over the Abbe number. */
    bool solid;       /* Bounds a volume and refracts; otherwise a thin wall. */
} PrincipledInputs;

/* The extensions of that material which few models use. */
typedef struct RareLobeInputs {
    Input anisotropy; /* Its texture has a direction in red and green, and a strength in blue. */
    Input iridescence;
    Input film_thickness; /* From 0 for the thinnest film to 1 for the thickest. */
    Input diffuse_transmission, diffuse_transmission_colour;
    Vec2 anisotropy_turn;               /* The cosine and sine of its rotation. */
    float thinnest_film, thickest_film; /* In nanometres. */
} RareLobeInputs;

/* What a measured sample's symmetry spares measuring. */
typedef enum MeasuredSymmetry {
    MEASURED_ISOTROPIC,
    MEASURED_ASYMMETRIC,
    MEASURED_HALF_TURN,
    MEASURED_MIRRORED, /* In both of its axes. */
} MeasuredSymmetry;

typedef struct MixInputs {
    Input amount;          /* The share of the second material. */
    uint32_t materials[2]; /* No chain of mixes leads back to itself. */
} MixInputs;

/* What a material is built from. Transport branches on these and not on kinds, so that kinds share
 * code, and one mask removes what a kernel variant leaves out. */
typedef uint32_t Parts;

enum {
    PART_MATTE = 1 << 0,        /* Reflects into the whole hemisphere. */
    PART_MATTE_BEHIND = 1 << 1, /* Transmits likewise. */
    PART_COAT = 1 << 2,         /* The matte part lies under the facets. */

    /* A surface of facets has one of three Fresnel terms. */
    PART_CONDUCTOR = 1 << 3,
    PART_DIELECTRIC = 1 << 4,
    PART_PRINCIPLED = 1 << 5,
    PARTS_FACETS = PART_CONDUCTOR | PART_DIELECTRIC | PART_PRINCIPLED,
    PART_ROUGH = 1 << 6, /* Otherwise the facets lie flat and make delta lobes. */
    PART_ANISOTROPIC = 1 << 7,
    PART_REFRACTS = 1 << 8,
    PART_THIN_WALL = 1 << 9, /* Light passes the facets unbent. */

    /* A second surface of facets, below or above the first. */
    PART_BURIED_METAL = 1 << 10,
    PART_CLEARCOAT = 1 << 11,
    PARTS_SECOND = PART_BURIED_METAL | PART_CLEARCOAT,
    PART_SECOND_ROUGH = 1 << 12,

    PART_HAZE = 1 << 13, /* The layer under the coat scatters. */
    PART_SHEEN = 1 << 14,
    PART_UNLIT = 1 << 15,
    PART_MIX = 1 << 16,

    PART_COLOUR_IMAGE = 1 << 17,
    PART_BUMP_IMAGE = 1 << 18,
    PART_VARYING = 1 << 19, /* Some other input varies over the surface. */
    PART_NODES = 1 << 20,   /* Some such input is no texture slot, or is a bump. */

    PART_BRUSHED = 1 << 21, /* glTF's anisotropy, whose direction may vary over the surface. */
    PART_THIN_FILM = 1 << 22,
    PART_DISPERSES = 1 << 23,

    PART_HAIR = 1 << 24,
    PART_SUBSURFACE = 1 << 25,      /* What the facets let through begins a walk. */
    PART_SUBSURFACE_EXIT = 1 << 26, /* The matte lobe at the end of that walk. */
    PART_MEASURED = 1 << 27,
    PART_BUMP_FILTERED = 1 << 28, /* By the footprint. */
};

/* Materials whose parts lie outside this need another kernel variant. */
INLINE Parts parts_within(Features features) {
    Parts parts = PART_MATTE;
    if (features & FEATURE_CONDUCTORS) {
        parts |= PART_CONDUCTOR | PART_ROUGH;
    }
    if (features & FEATURE_COMMON_MATERIALS) {
        parts |= PART_MATTE_BEHIND | PART_COAT | PART_DIELECTRIC | PART_ROUGH | PART_REFRACTS;
    }
    if (features & FEATURE_PRINCIPLED) {
        parts |= PART_PRINCIPLED | PART_ROUGH | PART_REFRACTS | PART_THIN_WALL | PART_CLEARCOAT |
                 PART_SECOND_ROUGH | PART_SHEEN | PART_UNLIT;
    }
    if (features & FEATURE_RARE_LOBES) {
        parts |= PART_MATTE_BEHIND | PART_BRUSHED | PART_THIN_FILM | PART_DISPERSES;
    }
    if (features & FEATURE_RARE_MATERIALS) {
        parts |= PART_ANISOTROPIC | PART_THIN_WALL | PART_BURIED_METAL | PART_SECOND_ROUGH |
                 PART_HAZE | PART_MIX;
    }
    if (features & FEATURE_CURVES) {
        parts |= PART_HAIR;
    }
    if (features & FEATURE_SUBSURFACE) {
        parts |= PART_SUBSURFACE;
    }
    if (features & FEATURE_MEASURED) {
        parts |= PART_MEASURED;
    }
    if (features & FEATURE_IMAGES) {
        parts |= PART_COLOUR_IMAGE | PART_BUMP_IMAGE;
    }
    if (features & FEATURE_FILTERED_BUMPS) {
        parts |= PART_BUMP_FILTERED;
    }
    if (features & FEATURE_TEXTURE_SLOTS) {
        parts |= PART_VARYING;
    }
    return features & FEATURE_TEXTURE_GRAPHS ? parts | PART_NODES : parts;
}

/* The square of a complex index of refraction. */
typedef struct Permittivity {
    Rgb real, imaginary;
} Permittivity;

/* How many floats apart a coat's tables lie along each textured input; 0 for a constant one. */
typedef struct CoatStrides {
    uint32_t roughness, metal_roughness, thickness, g;
} CoatStrides;

/* Filled in by `materials_prepare`, in groups that are loaded together. */
typedef struct MaterialPrepared {
    alignas(16) Parts parts;
    float alpha, eta; /* Of the first surface of facets. */
    uint32_t table;   /* An offset into the tables. */
    alignas(16) Permittivity permittivity;
    float alpha_v;        /* `alpha` is then along dp/du. */
    uint32_t glass_table; /* For a principled solid. */
    DirectImage colour_image, bump_image;
    CoatStrides strides;
    uint32_t first_bump_level; /* Of `bump_image`, as in ImageLookup. */
} MaterialPrepared;

typedef struct Material {
    MaterialKind kind;
    uint32_t normal_map; /* An RGB texture in [0, 1], or NO_INDEX. It overrides `bump`. */
    float normal_scale;
    bool remap_roughness;
    bool from_reflectance; /* A conductor, hair or subsurface that is given by `colour`. */
    bool vertex_colours;   /* They multiply `colour`. */
    Input colour;          /* Reflectance, or base colour. */
    MaterialPrepared prepared;
    Input bump; /* A height, if it has a texture. */
    Input transmittance;
    union {
        ConductorInputs conductor;
        SubsurfaceInputs subsurface;
        uint32_t measurement; /* An index into those of the scene. */
    };
    union {
        DielectricInputs dielectric;
        HairInputs hair;
        RareLobeInputs rare; /* For MATERIAL_PRINCIPLED. */
    };
    PrincipledInputs principled;
    MixInputs mix;
} Material;
