/* pbrt's `coateddiffuse`. A Lambertian base forgets where light came from, so pbrt's walk factors
 * exactly: passed(wo) passed(wi) / (pi eta^2), times a geometric series of bounces on the base. */
#pragma once

#include "kernel/bsdf/coat.h"

INLINE void coated_diffuse_set_up(const ShadingSite *site, Bsdf *bsdf) {
    bsdf->table += coat_table_offset(site, bsdf, vec2(0.0f, 0.0f));
    const CoatTable *table = coat_table(site->view, bsdf);
    const CoatHeader header = table->header;
    const CoatShares shares = coat_shares(table, bsdf->wo.z);
    const Rgb base = bsdf->albedo;
    const Rgb albedo = bsdf->parts & PART_HAZE
                           ? coat_walked_albedo(table, bsdf->wo.z, coat_haze_at(site), base)
                           : rgb_scale(coat_bounce_sum(base, header.returned, header.bounces),
                                       shares.passed * header.escaped);
    coat_set_matte(bsdf, header, albedo);
    bsdf->facet_chance = chance_of(shares.reflected, rgb_mean(albedo));
    bsdf->albedo = rgb_add(albedo, rgb_grey(shares.reflected));
}
