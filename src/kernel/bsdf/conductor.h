/* pbrt's `conductor`: facets with a complex index, and no light between facets. */
#pragma once

#include "kernel/bsdf/bsdf_types.h"
#include "kernel/bsdf/fresnel.h"

#define CONDUCTOR_MOST_REFLECTANCE 0.9999f
#define CONDUCTOR_MOST_INDEX 1e4f /* Keeps the arithmetic finite. */

INLINE Rgb conductor_index_limited(Rgb c) {
    return rgb(clamp_float(c.r, 0.0f, CONDUCTOR_MOST_INDEX),
               clamp_float(c.g, 0.0f, CONDUCTOR_MOST_INDEX),
               clamp_float(c.b, 0.0f, CONDUCTOR_MOST_INDEX));
}

/* Relative to a medium of index `outside`. */
INLINE Permittivity permittivity_of(Rgb eta, Rgb k, float outside) {
    const float scale = 1.0f / square(outside);
    const Permittivity result = {rgb_scale(rgb_sub(rgb_mul(eta, eta), rgb_mul(k, k)), scale),
                                 rgb_scale(rgb_mul(eta, k), 2.0f * scale)};
    return result;
}

/* The k that gives this reflectance head-on when eta is 1. */
INLINE float conductor_k_for(float reflectance) {
    const float r = clamp_float(reflectance, 0.0f, CONDUCTOR_MOST_REFLECTANCE);
    return 2.0f * sqrtf(r / (1.0f - r));
}

INLINE Permittivity permittivity_for(Rgb reflectance, float outside) {
    const Rgb k = rgb(conductor_k_for(reflectance.r), conductor_k_for(reflectance.g),
                      conductor_k_for(reflectance.b));
    return permittivity_of(rgb_grey(1.0f), k, outside);
}

INLINE Permittivity conductor_permittivity_at(const ShadingSite *site, Rgb colour, float outside) {
    const Material *material = site->material;
    if (material->from_reflectance) {
        return permittivity_for(colour, outside);
    }
    return permittivity_of(conductor_index_limited(site_rgb(site, material->conductor.eta)),
                           conductor_index_limited(site_rgb(site, material->conductor.k)), outside);
}

INLINE void conductor_set_up(const ShadingSite *site, Bsdf *bsdf) {
    if (bsdf->parts & PART_VARYING) {
        bsdf->conductor = conductor_permittivity_at(site, bsdf->albedo, 1.0f);
        bsdf->albedo = fresnel_conductor(1.0f, bsdf->conductor);
    } else {
        bsdf->conductor = site->material->prepared.permittivity;
    }
}

INLINE FacetSplit conductor_split(const Bsdf *bsdf, float cosine) {
    const FacetSplit split = {fresnel_conductor(cosine, bsdf->conductor), rgb_grey(0.0f)};
    return split;
}
