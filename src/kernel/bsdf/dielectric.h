/* pbrt's `dielectric` and `thindielectric`, and the top of a coat. */
#pragma once

#include "kernel/bsdf/bsdf_types.h"
#include "kernel/bsdf/fresnel.h"

INLINE FacetSplit dielectric_split(const Bsdf *bsdf, float cosine) {
    float reflected = fresnel_dielectric(cosine, bsdf->eta);
    if (bsdf->parts & PART_THIN_WALL) { /* The sum of all bounces between its two faces. */
        reflected = 2.0f * reflected / (1.0f + reflected);
    }
    /* What enters a coat comes back through the lobes of its base. */
    const float transmitted = bsdf->parts & PART_COAT ? 0.0f : 1.0f - reflected;
    const FacetSplit split = {rgb_grey(reflected), rgb_grey(transmitted)};
    return split;
}
