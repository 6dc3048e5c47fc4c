/* pbrt's `coatedconductor`: the coat's reflection, the metal's two lobes, and a matte lobe if there
 * is haze. The tallies of a walk on the host give each its energy. */
#pragma once

#include "kernel/bsdf/buried_lobes.h"
#include "kernel/bsdf/conductor.h"

INLINE BuriedLobes buried_lobes_of(const Bsdf *bsdf) {
    const BuriedLobes lobes = {bsdf->alpha, bsdf->metal.alpha, bsdf->eta};
    return lobes;
}

/* Of the image in the metal, seen head-on. */
INLINE Vec2 buried_metal_alpha(const Bsdf *bsdf) {
    const float turn = 1.0f - 1.0f / bsdf->eta;
    return buried_first_alpha(buried_lobes_of(bsdf), turn, turn, 0.0f);
}

/* Between two mirrors, every bounce is the same. */
INLINE Rgb buried_mirror_albedo(const CoatTable *table, CoatShares shares, float gain, Rgb base) {
    const float round_trip =
        gain * square(shares.passed / max_float(1.0f - shares.reflected, 1e-6f));
    return rgb_scale(
        coat_bounce_sum(base, saturate_float(round_trip * shares.reflected), table->header.bounces),
        gain * square(shares.passed));
}

/* Sets the gains of the metal's lobes and the choice between them, and returns their albedo. */
INLINE Rgb buried_metal_set_energy(Bsdf *bsdf, const CoatTable *table, CoatShares shares,
                                   Rgb base) {
    const TableStep step = table_step(bsdf->wo.z, COAT_WALK_COSINES);
    const CoatTally *low = &((const WalkedCoatTable *)table)->tallies[step.index], *high = low + 1;
    const float gain = lerp_float(low->first_gain, high->first_gain, step.blend);
    if (!(bsdf->parts & PART_SECOND_ROUGH)) {
        bsdf->metal.trapped = buried_mirror_albedo(table, shares, gain, base);
        return bsdf->metal.trapped;
    }
    const Rgb first = rgb_scale(
        base, shares.passed * lerp_float(low->first_albedo, high->first_albedo, step.blend));
    const Rgb trapped = rgb_scale(rgb_lerp(coat_series_sums(low->trapped, base),
                                           coat_series_sums(high->trapped, base), step.blend),
                                  shares.passed);
    bsdf->metal.gain = shares.passed * gain;
    bsdf->metal.trapped =
        rgb_scale(trapped, 1.0f / lerp_float(low->trapped_lobe, high->trapped_lobe, step.blend));
    bsdf->metal.trapped_chance = 1.0f - chance_of(rgb_mean(first), rgb_mean(trapped));
    return rgb_add(first, trapped);
}

INLINE void coated_conductor_set_up(const ShadingSite *site, Bsdf *bsdf) {
    bsdf->metal.alpha = roughness_alpha_at(site, &site->material->conductor.roughness);
    if (!ggx_is_rough(bsdf->metal.alpha) && !(bsdf->parts & PART_ROUGH)) {
        bsdf->parts &= ~(Parts)PART_SECOND_ROUGH;
    }
    bsdf->parts &= bsdf->parts & PART_HAZE ? ~0U : ~(Parts)PART_MATTE;
    bsdf->table += coat_table_offset(site, bsdf, bsdf->metal.alpha);
    const CoatTable *table = coat_table(site->view, bsdf);
    const CoatShares shares = coat_shares(table, bsdf->wo.z);
    bsdf->metal.permittivity = conductor_permittivity_at(site, bsdf->albedo, bsdf->eta);

    const Rgb base =
        fresnel_conductor(refracted_cosine(bsdf->wo.z, bsdf->eta), bsdf->metal.permittivity);
    const Rgb metal = buried_metal_set_energy(bsdf, table, shares, base);
    const Rgb matte = bsdf->parts & PART_MATTE
                          ? coat_walked_albedo(table, bsdf->wo.z, coat_haze_at(site), base)
                          : rgb_grey(0.0f);
    coat_set_matte(bsdf, table->header, matte);
    bsdf->albedo = rgb_add(rgb_add(metal, matte), rgb_grey(shares.reflected));

    /* Two mirrors make one delta lobe, which is sampled as the metal's. */
    const float merged = bsdf->parts & PART_SECOND_ROUGH ? 0.0f : shares.reflected;
    const float coat = shares.reflected - merged;
    bsdf->second_chance = chance_of(rgb_mean(metal) + merged, coat + rgb_mean(matte));
    bsdf->facet_chance = 1.0f - chance_of(rgb_mean(matte), coat);
}

INLINE BsdfValue buried_metal_eval(const ShadingView *view, const Bsdf *bsdf, Vec3 wi) {
    if (!(wi.z > 0.0f)) {
        return bsdf_value_none();
    }
    const BuriedValue value =
        buried_lobes_eval(coat_table(view, bsdf), buried_lobes_of(bsdf), bsdf->wo, wi);
    const Rgb first = rgb_scale(fresnel_conductor(value.cosine, bsdf->metal.permittivity),
                                value.first * bsdf->metal.gain);
    return bsdf_value(rgb_madd(bsdf->metal.trapped, value.trapped, first),
                      lerp_float(value.first_pdf, value.trapped_pdf, bsdf->metal.trapped_chance));
}

INLINE LobeSample buried_metal_sample(const Bsdf *bsdf, Vec2 u) {
    const Vec3 wo = bsdf->wo;
    if (bsdf->parts & PART_SECOND_ROUGH) {
        const bool trapped = sample_choose(&u.x, bsdf->metal.trapped_chance);
        const Vec3 wi = buried_lobe_sample(buried_lobes_of(bsdf), wo, trapped, u);
        return lobe_direction(wi, wi.z > 0.0f);
    }
    const Rgb both = rgb_add(bsdf->metal.trapped, rgb_grey(fresnel_dielectric(wo.z, bsdf->eta)));
    return lobe_delta(vec3(-wo.x, -wo.y, wo.z), rgb_scale(both, 1.0f / bsdf->second_chance));
}
