/* The first surface of facets: one GGX sample and one evaluation for metals, glass and coats. */
#pragma once

#include "kernel/bsdf/conductor.h"
#include "kernel/bsdf/dielectric.h"
#include "kernel/bsdf/principled.h"

INLINE FacetSplit facets_split(const Bsdf *bsdf, float cosine) {
    if (bsdf->parts & PART_PRINCIPLED) {
        return principled_split(bsdf, cosine);
    }
    return bsdf->parts & PART_DIELECTRIC ? dielectric_split(bsdf, cosine)
                                         : conductor_split(bsdf, cosine);
}

INLINE bool facets_transmit(const Bsdf *bsdf) {
    return bsdf->parts & (PART_REFRACTS | PART_THIN_WALL);
}

INLINE float facets_reflect_chance(const Bsdf *bsdf, FacetSplit split) {
    return facets_transmit(bsdf) ? chance_of(rgb_mean(split.reflected), rgb_mean(split.transmitted))
                                 : 1.0f;
}

/* The bound costs more than it saves at the low roughness that is usual in pbrt scenes. */
INLINE float facets_bound(const Bsdf *bsdf) {
    return (bsdf->parts & PART_PRINCIPLED) && !facets_transmit(bsdf)
               ? ggx_reflection_bound(bsdf->alpha, bsdf->wo)
               : GGX_UNBOUNDED;
}

/* For rough facets. A thin wall transmits the mirror image of what it would reflect. */
INLINE BsdfValue facets_eval(const Bsdf *bsdf, Vec3 wi) {
    const bool through = facets_transmit(bsdf) && wi.z < 0.0f;
    if (!through && !(wi.z > 0.0f)) {
        return bsdf_value_none();
    }
    const float eta = through && (bsdf->parts & PART_REFRACTS) ? bsdf->eta : 1.0f;
    wi.z = bsdf->parts & PART_THIN_WALL ? fabsf(wi.z) : wi.z;
    const GgxValue ggx = ggx_eval(bsdf->alpha, facets_bound(bsdf), bsdf->wo, wi, eta);
    const FacetSplit split = facets_split(bsdf, ggx.cosine);
    const float reflect = facets_reflect_chance(bsdf, split);
    if (through) {
        return bsdf_value(rgb_scale(split.transmitted, ggx.value / square(eta)),
                          ggx.pdf * (1.0f - reflect));
    }
    return bsdf_value(rgb_scale(split.reflected, ggx.value), ggx.pdf * reflect);
}

/* `chance` is that of having chosen these facets. */
INLINE LobeSample facets_sample_flat(const Bsdf *bsdf, float chance, float u) {
    const Vec3 wo = bsdf->wo;
    const FacetSplit split = facets_split(bsdf, wo.z);
    const float reflect = facets_reflect_chance(bsdf, split);
    if (!facets_transmit(bsdf) || u < reflect) {
        return lobe_delta(vec3(-wo.x, -wo.y, wo.z),
                          rgb_scale(split.reflected, 1.0f / (chance * reflect)));
    }
    const bool bends = bsdf->parts & PART_REFRACTS;
    const float inverse = bends ? 1.0f / bsdf->eta : 1.0f;
    const float cosine = bends ? refracted_cosine(wo.z, bsdf->eta) : wo.z;
    const float scale = square(inverse) / (chance * (1.0f - reflect));
    return lobe_delta(vec3(-wo.x * inverse, -wo.y * inverse, -cosine),
                      rgb_scale(split.transmitted, scale));
}

INLINE LobeSample facets_sample_rough(const Bsdf *bsdf, Vec2 u, float u_side) {
    const Vec3 normal = ggx_sample_normal(bsdf->alpha, facets_bound(bsdf), bsdf->wo, u);
    Vec3 wi = reflect_about(bsdf->wo, normal);
    if (facets_transmit(bsdf)) {
        const float cosine = saturate_float(vec3_dot(bsdf->wo, normal));
        const FacetSplit split = bsdf->parts & PART_PRINCIPLED ? facets_split(bsdf, cosine)
                                                               : dielectric_split(bsdf, cosine);
        if (u_side >= facets_reflect_chance(bsdf, split)) {
            wi = bsdf->parts & PART_THIN_WALL ? vec3(wi.x, wi.y, -wi.z)
                                              : refract_through(bsdf->wo, normal, bsdf->eta);
            return lobe_direction(wi, wi.z < 0.0f);
        }
    }
    return lobe_direction(wi, wi.z > 0.0f);
}
