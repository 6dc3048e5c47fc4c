/* pbrt's `coateddiffuse`. A Lambertian base forgets where light came from, so pbrt's walk factors
 * exactly: passed(wo) passed(wi) / (pi eta^2), times a geometric series of bounces on the base. */
#pragma once

#include "transport/bsdf/coat.h"

INLINE Rgb coated_diffuse_bounces(CoatHeader header, Rgb base) {
    const Rgb ratio = rgb_scale(base, header.returned);
    Rgb sum = rgb_grey(0.0f);
    for (uint32_t bounce = 0; bounce < header.bounces; bounce++) {
        sum = rgb(fmaf(sum.r, ratio.r, base.r), fmaf(sum.g, ratio.g, base.g),
                  fmaf(sum.b, ratio.b, base.b));
    }
    return sum;
}

/* Sets `matte.front` so that, times the share passed along wi, it is pi f. */
INLINE void coated_diffuse_set_up(const ShadingSite *site, Bsdf *bsdf) {
    const CoatTable *table = coat_table(site->view, bsdf);
    const CoatHeader header = table->header;
    const CoatShares shares = coat_shares(table, bsdf->wo.z);
    const Rgb base = bsdf->albedo;
    const Rgb albedo =
        bsdf->parts & PART_HAZE
            ? coat_walked_albedo(table, bsdf->wo.z, coat_haze_at(site), base)
            : rgb_scale(coated_diffuse_bounces(header, base), shares.passed * header.escaped);
    bsdf->matte.front = rgb_scale(albedo, 1.0f / (header.escaped * square(bsdf->eta)));
    bsdf->facet_chance = chance_of(shares.reflected, rgb_mean(albedo));
    bsdf->albedo = rgb_add(albedo, rgb_grey(shares.reflected));
}
