/* pbrt's `coatedconductor`, as three lobes: the coat's reflection; the metal's lobe, refracted in
 * and out; and a matte lobe for light that total internal reflection trapped or haze scattered.
 * The tallies of a walk on the host give each its energy.
 *
 * Weidlich and Wilkie 2007, Arbitrarily Layered Micro-Facet Surfaces.
 * Belcour 2018, Efficient Rendering of Layered Materials, for the blur that a rough coat adds. */
#pragma once

#include "kernel/bsdf/coat.h"
#include "kernel/bsdf/conductor.h"

#define TRAPPED_LIGHT_COSINE 0.7f /* Typical of the facets that trapped light meets. */
#define COAT_BLUR 0.7f            /* 0.5 for Gaussian slopes; this fits the long tails of GGX. */

/* Where a direction outside points under a flat coat. */
INLINE Vec3 coat_inner_direction(Vec3 w, float eta) {
    return vec3(w.x / eta, w.y / eta, max_float(refracted_cosine(w.z, eta), 1e-4f));
}

/* How much wider a lobe under the coat looks from outside. */
INLINE float coat_magnification(Vec3 wo, float eta) {
    return eta * coat_inner_direction(wo, eta).z / wo.z;
}

/* Each of the two crossings of a rough coat turns light as a tilt of the metal's facets would. */
INLINE Vec2 buried_metal_alpha(Vec2 metal, Vec2 coat, Vec3 wo, float eta) {
    const float blur =
        COAT_BLUR * square(1.0f - min_float(1.0f / coat_magnification(wo, eta), 2.0f));
    return vec2(sqrtf(fmaf(blur, square(coat.x), square(metal.x))),
                sqrtf(fmaf(blur, square(coat.y), square(metal.y))));
}

INLINE void buried_metal_set_roughness(Bsdf *bsdf, Vec2 metal_alpha) {
    const Vec2 alpha = buried_metal_alpha(metal_alpha, bsdf->alpha, bsdf->wo, bsdf->eta);
    const float wider = coat_magnification(bsdf->wo, bsdf->eta);
    bsdf->metal.alpha = alpha;
    bsdf->second_alpha = vec2(clamp_float(alpha.x * wider, GGX_LEAST_ALPHA, 1.0f),
                              clamp_float(alpha.y * wider, GGX_LEAST_ALPHA, 1.0f));
    if (!ggx_is_rough(metal_alpha) && !(bsdf->parts & PART_ROUGH)) {
        bsdf->parts &=
            ~(bsdf->parts & PART_HAZE ? PART_SECOND_ROUGH : PART_SECOND_ROUGH | PART_MATTE);
    }
}

/* Sets the lobe's gain, and returns its albedo. */
INLINE Rgb buried_metal_set_energy(Bsdf *bsdf, const CoatTable *table, CoatShares shares,
                                   Rgb base) {
    const TableStep step = table_step(bsdf->wo.z, COAT_WALK_COSINES);
    const CoatTally *low = &((const WalkedCoatTable *)table)->tallies[step.index], *high = low + 1;
    const float gain = shares.passed * lerp_float(low->metal_gain, high->metal_gain, step.blend);
    const float echo = saturate_float(shares.reflected *
                                      lerp_float(low->metal_echo, high->metal_echo, step.blend));
    const uint32_t bounces = table->header.bounces;
    const Rgb later = coat_bounce_sum(base, echo, bounces ? bounces - 1 : 0);
    bsdf->metal.gain = rgb_madd(later, echo * gain, rgb_grey(gain));
    return rgb_scale(base, lerp_float(low->metal_albedo, high->metal_albedo, step.blend));
}

INLINE void coated_conductor_set_up(const ShadingSite *site, Bsdf *bsdf) {
    const Vec2 metal_alpha = roughness_alpha_at(site, &site->material->conductor.roughness);
    bsdf->table += coat_table_offset(site, bsdf, metal_alpha);
    const CoatTable *table = coat_table(site->view, bsdf);
    const CoatShares shares = coat_shares(table, bsdf->wo.z);
    bsdf->metal.permittivity = conductor_permittivity_at(site, bsdf->albedo, bsdf->eta);
    buried_metal_set_roughness(bsdf, metal_alpha);

    const Rgb base = fresnel_conductor(TRAPPED_LIGHT_COSINE, bsdf->metal.permittivity);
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

/* Light that leaves along wi, having met facets at this cosine. */
INLINE Rgb buried_metal_colour(const ShadingView *view, const Bsdf *bsdf, Vec3 wi, float cosine) {
    const Rgb fresnel = fresnel_conductor(cosine, bsdf->metal.permittivity);
    return rgb_scale(rgb_mul(fresnel, bsdf->metal.gain),
                     coat_shares(coat_table(view, bsdf), wi.z).passed);
}

INLINE BsdfValue buried_metal_eval(const ShadingView *view, const Bsdf *bsdf, Vec3 wi) {
    if (!(wi.z > 0.0f)) {
        return bsdf_value_none();
    }
    const Vec3 inner_o = coat_inner_direction(bsdf->wo, bsdf->eta);
    const Vec3 inner_i = coat_inner_direction(wi, bsdf->eta);
    const GgxValue ggx = ggx_eval(bsdf->metal.alpha, GGX_UNBOUNDED, inner_o, inner_i, 1.0f);
    const float jacobian = wi.z / (square(bsdf->eta) * inner_i.z);
    return bsdf_value(
        rgb_scale(buried_metal_colour(view, bsdf, wi, ggx.cosine), ggx.value * jacobian),
        ggx_eval_reflection(bsdf->second_alpha, bsdf->wo, wi).pdf);
}

/* Samples a wider lobe outside the coat, where no direction is lost to internal reflection. */
INLINE LobeSample buried_metal_sample(const ShadingView *view, const Bsdf *bsdf, Vec2 u) {
    const Vec3 wo = bsdf->wo;
    if (bsdf->parts & PART_SECOND_ROUGH) {
        const Vec3 wi = ggx_sample_reflection(bsdf->second_alpha, wo, u);
        return lobe_direction(wi, wi.z > 0.0f);
    }
    const Rgb metal = buried_metal_colour(view, bsdf, wo, refracted_cosine(wo.z, bsdf->eta));
    const Rgb both = rgb_add(metal, rgb_grey(fresnel_dielectric(wo.z, bsdf->eta)));
    return lobe_delta(vec3(-wo.x, -wo.y, wo.z), rgb_scale(both, 1.0f / bsdf->second_chance));
}
