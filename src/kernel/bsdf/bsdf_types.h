/* A material at one point, seen from one direction.
 *
 * Every BSDF is a sum of at most three lobes: a matte one, a surface of GGX facets, and a second
 * such surface. Kinds differ in how they fill this struct and in their Fresnel terms, so a warp of
 * mixed materials runs the costly parts together. Fields that a kernel variant cannot use are
 * constants there and take no registers. */
#pragma once

#include "kernel/bsdf/ggx.h"
#include "kernel/bsdf/measured_grid.h"
#include "kernel/texture/texture.h"

typedef struct Matte {
    Rgb front, behind;
} Matte;

typedef struct BuriedMetal {
    Permittivity permittivity;
    Vec2 alpha;
    float gain;  /* On light that meets it once. */
    Rgb trapped; /* On the lobe of later bounces. Between two mirrors, the albedo of them all. */
    float trapped_chance;
} BuriedMetal;

/* Schlick's terms of the glTF material, weighted by their shares and by the layers above. */
typedef struct PrincipledLobes {
    Rgb opaque_head_on, opaque_grazing;
    Rgb glass_head_on, glass_tint;
    float glass_grazing, glass_weight;
    Rgb sheen;
    float sheen_alpha;
    Vec3 clearcoat_normal;
    float clearcoat_weight;
    float dispersion; /* How far the index for blue lies above that for green, and red below. */
} PrincipledLobes;

/* For a walk under the surface. */
typedef struct SubsurfaceMedium {
    Rgb reflectance, free_path;
} SubsurfaceMedium;

enum {
    HAIR_LOBES = 4
};

typedef struct HairLobes {
    Rgb shares[HAIR_LOBES];
    float first_turn, turn_step; /* Round the fibre, from wo to each lobe. */
    float variance, spread;      /* Of the first lobe along the fibre, and of all round it. */
    Vec2 tilt;                   /* The cosine and sine of the cuticle's scales. */
} HairLobes;

/* How a measurement is read for one wo. */
typedef struct MeasuredView {
    SliceBlend blend;
    Vec2 mirror; /* Signs that take x and y to the measurement's frame. */
    float turn;  /* The azimuth from which it counts those of half vectors. */
    float gain;
} MeasuredView;

typedef struct Bsdf {
    Frame frame; /* z is the shading normal, turned to the side of wo. */
    Vec3 wo;     /* In that frame, as are all directions in this folder. */
    Parts parts;
    Rgb albedo; /* The material's colour, until its kind is set up. */
    union {
        Matte matte;
        Permittivity conductor;
        SubsurfaceMedium subsurface;
    };
    Vec2 alpha;
    float eta;          /* The index behind the facets over the index in front. */
    float facet_chance; /* Of sampling the facets, given that the second surface is not sampled. */
    uint32_t table;

    Vec2 second_alpha;
    float second_chance;
    union {
        PrincipledLobes principled;
        BuriedMetal metal;
        MeasuredView measured;
        HairLobes hair;
    };
} Bsdf;

/* Leaves out delta lobes. */
typedef struct BsdfValue {
    Rgb value; /* f |cos| */
    float pdf;
} BsdfValue;

typedef struct BsdfSample {
    Vec3 wi;
    Rgb weight; /* f |cos| / pdf, or black if the path ends. */
    float pdf;  /* 0 for a delta lobe. */
    float eta;  /* The relative index crossed; 1 for a reflection. */
} BsdfSample;

/* A direction drawn from one lobe. Unless it is settled, all lobes together give its weight. */
typedef struct LobeSample {
    BsdfSample sample;
    bool settled;
} LobeSample;

/* Where a material's inputs are read. */
typedef struct ShadingSite {
    Features features;
    const ShadingView *view;
    const Material *material;
    const SurfacePoint *point;
    float u;                    /* Uniform in [0, 1), with FEATURE_RARE_MATERIALS. */
    const Camera *camera;       /* Whose pixels filter textures, or NULL. */
    const Footprint *footprint; /* NULL without FEATURE_PROCEDURALS. */
} ShadingSite;

INLINE Rgb site_rgb(const ShadingSite *site, Input input) {
    return input_rgb_over(site->features, site->view, input, site->point, site->footprint);
}

INLINE float site_float(const ShadingSite *site, Input input) {
    return site_rgb(site, input).r;
}

INLINE Vec2 roughness_alpha_at(const ShadingSite *site, const Roughness *roughness) {
    const bool remap = site->material->remap_roughness;
    return vec2(ggx_alpha_from(site_float(site, roughness->u), remap),
                ggx_alpha_from(site_float(site, roughness->v), remap));
}

INLINE BsdfValue bsdf_value(Rgb value, float pdf) {
    const BsdfValue result = {value, pdf};
    return result;
}

INLINE BsdfValue bsdf_value_none(void) {
    return bsdf_value(rgb_grey(0.0f), 0.0f);
}

/* Adds a lobe that is sampled with the given chance to those that share the rest. */
INLINE BsdfValue bsdf_value_join(BsdfValue rest, BsdfValue lobe, float chance) {
    return bsdf_value(rgb_add(rest.value, lobe.value), lerp_float(rest.pdf, lobe.pdf, chance));
}

INLINE LobeSample lobe_settled(Vec3 wi, Rgb weight, float pdf) {
    const LobeSample lobe = {{wi, weight, pdf, 1.0f}, true};
    return lobe;
}

INLINE LobeSample lobe_delta(Vec3 wi, Rgb weight) {
    return lobe_settled(wi, weight, 0.0f);
}

/* A direction that is not valid ends the path. */
INLINE LobeSample lobe_direction(Vec3 wi, bool valid) {
    const LobeSample lobe = {{wi, {0.0f, 0.0f, 0.0f}, 0.0f, 1.0f}, !valid};
    return lobe;
}

/* The share of `part` in `part + rest`: exactly 0 or 1 if either is 0, even in fast arithmetic. */
INLINE float chance_of(float part, float rest) {
    return rest > 0.0f ? part / (part + rest) : 1.0f;
}
