/* Lambertian reflection and transmission: pbrt's `diffuse` and `diffusetransmission`. */
#pragma once

#include "kernel/bsdf/bsdf_types.h"
#include "kernel/sampling/warp.h"

INLINE void diffuse_transmission_set_up(const ShadingSite *site, Bsdf *bsdf) {
    bsdf->matte.behind = rgb_saturate(site_rgb(site, site->material->transmittance));
    bsdf->albedo = rgb_saturate(rgb_add(bsdf->matte.front, bsdf->matte.behind));
}

INLINE float diffuse_front_chance(const Bsdf *bsdf) {
    /* Sheen is sampled with the matte lobe. */
    const float sheen = bsdf->parts & PART_SHEEN ? rgb_mean(bsdf->principled.sheen) : 0.0f;
    return chance_of(rgb_mean(bsdf->matte.front) + sheen, rgb_mean(bsdf->matte.behind));
}

INLINE BsdfValue diffuse_eval(const Bsdf *bsdf, Vec3 wi) {
    if (bsdf->parts & PART_MATTE_BEHIND) {
        const float density = fabsf(wi.z) * INV_PI, front = diffuse_front_chance(bsdf);
        const Rgb colour = wi.z > 0.0f ? bsdf->matte.front : bsdf->matte.behind;
        return bsdf_value(rgb_scale(colour, density),
                          density * (wi.z > 0.0f ? front : 1.0f - front));
    }
    const float density = max_float(wi.z, 0.0f) * INV_PI;
    return bsdf_value(rgb_scale(bsdf->matte.front, density), density);
}

INLINE LobeSample diffuse_sample(const Bsdf *bsdf, Vec2 u) {
    const bool behind =
        (bsdf->parts & PART_MATTE_BEHIND) && !sample_choose(&u.x, diffuse_front_chance(bsdf));
    const Vec3 wi = warp_cosine_hemisphere(u);
    if (!(bsdf->parts & (PART_MATTE_BEHIND | PARTS_FACETS | PART_SUBSURFACE_EXIT))) {
        return lobe_settled(wi, bsdf->matte.front, wi.z * INV_PI);
    }
    return lobe_direction(vec3(wi.x, wi.y, behind ? -wi.z : wi.z), true);
}
