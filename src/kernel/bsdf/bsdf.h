/* Setting up, evaluating and sampling a Bsdf. Directions are in the world, unit, and point away
 * from the surface. As in pbrt, only the shading normal decides which side a direction is on. The
 * features are already folded into `parts`, so the functions here need not test them. */
#pragma once

#include "kernel/bsdf/coated_conductor.h"
#include "kernel/bsdf/coated_diffuse.h"
#include "kernel/bsdf/diffuse.h"
#include "kernel/bsdf/facets.h"
#include "kernel/bsdf/hair.h"
#include "kernel/bsdf/measured.h"
#include "kernel/bsdf/subsurface.h"

#define MIRROR_LIKE_ALPHA 0.03f

/* Every BSDF is one function, NAME_set_up(site, bsdf). It gets a Lambertian Bsdf with the
 * material's frame, colour, roughness and index, and sets the colours and chances of its lobes and
 * the albedo of them all. Plain diffuse and clear glass need none. */
INLINE void bsdf_set_up(const ShadingSite *site, Bsdf *bsdf) {
    if (bsdf->parts & PART_PRINCIPLED) {
        principled_set_up(site, bsdf);
    } else if (bsdf->parts & PART_BURIED_METAL) {
        coated_conductor_set_up(site, bsdf);
    } else if (bsdf->parts & PART_CONDUCTOR) {
        conductor_set_up(site, bsdf);
    } else if (bsdf->parts & PART_COAT) {
        coated_diffuse_set_up(site, bsdf);
    } else if (bsdf->parts & PART_MATTE_BEHIND) {
        diffuse_transmission_set_up(site, bsdf);
    } else if (bsdf->parts & PART_SUBSURFACE) {
        subsurface_set_up(site, bsdf);
    } else if (bsdf->parts & PART_MEASURED) {
        measured_set_up(site, bsdf);
    } else if (bsdf->parts & PART_HAIR) {
        hair_set_up(site, bsdf);
    }
}

/* Whether each channel is bent by an index of its own, so that `bsdf_choose_channel` is needed. */
INLINE bool bsdf_disperses(const Bsdf *bsdf) {
    return bsdf->parts & PART_DISPERSES;
}

/* Gives the Bsdf the index of one channel, chosen in proportion to a path's throughput, and returns
 * the throughput of that channel alone. A path that has one channel therefore keeps it. */
INLINE Rgb bsdf_choose_channel(Bsdf *bsdf, Rgb throughput, float u) {
    const float rest = throughput.g + throughput.b, total = throughput.r + rest;
    const bool red = sample_choose(&u, chance_of(throughput.r, rest));
    const bool green = !red && u < chance_of(throughput.g, throughput.b);
    const float shift = red     ? -bsdf->principled.dispersion
                        : green ? 0.0f
                                : bsdf->principled.dispersion;
    bsdf->eta = bsdf->eta < 1.0f ? 1.0f / (1.0f / bsdf->eta + shift) : bsdf->eta + shift;
    return rgb(red ? total : 0.0f, green ? total : 0.0f, red || green ? 0.0f : total);
}

INLINE BsdfValue second_surface_eval(const ShadingView *view, const Bsdf *bsdf, Vec3 wi) {
    if (!(bsdf->parts & PART_SECOND_ROUGH)) {
        return bsdf_value_none();
    }
    return bsdf->parts & PART_CLEARCOAT ? clearcoat_eval(bsdf, wi)
                                        : buried_metal_eval(view, bsdf, wi);
}

INLINE BsdfValue bsdf_eval_local(const ShadingView *view, const Bsdf *bsdf, Vec3 wi,
                                 bool for_light) {
    if (bsdf->parts & PART_HAIR) {
        return hair_eval(bsdf, wi);
    }
    if (bsdf->parts & PART_MEASURED) {
        return measured_eval(measured_table(view, bsdf), bsdf->measured, bsdf->wo, wi);
    }
    BsdfValue sum = bsdf_value_none();
    if (bsdf->parts & PART_MATTE) {
        sum = diffuse_eval(bsdf, wi);
    }
    if (bsdf->parts & PART_COAT) {
        const CoatTable *table = coat_table(view, bsdf);
        sum.value = rgb_scale(sum.value, for_light ? coat_lit_share(table, wi.z)
                                                   : coat_shares(table, wi.z).passed);
    }
    if (bsdf->parts & PART_SUBSURFACE_EXIT) {
        sum.value = rgb_scale(sum.value, 1.0f - fresnel_dielectric(fabsf(wi.z), bsdf->eta));
    }
    if ((bsdf->parts & PART_SHEEN) && wi.z > 0.0f) {
        const float sheen = sheen_eval(bsdf->principled.sheen_alpha, bsdf->wo, wi);
        sum.value = rgb_madd(bsdf->principled.sheen, sheen, sum.value);
    }
    if (bsdf->parts & PARTS_FACETS) {
        /* What goes under a surface meets no light before it comes out again. */
        const bool hidden = for_light && (bsdf->parts & PART_SUBSURFACE) && wi.z < 0.0f;
        const bool rough = (bsdf->parts & PART_ROUGH) && !hidden;
        sum = bsdf_value_join(sum, rough ? facets_eval(bsdf, wi) : bsdf_value_none(),
                              bsdf->facet_chance);
    }
    if (bsdf->parts & PARTS_SECOND) {
        sum = bsdf_value_join(sum, second_surface_eval(view, bsdf, wi), bsdf->second_chance);
    }
    return sum;
}

INLINE LobeSample bsdf_sample_lobe(const ShadingView *view, const Bsdf *bsdf, Vec2 u,
                                   float u_extra) {
    if (bsdf->parts & PART_HAIR) {
        return hair_sample(bsdf, u, u_extra);
    }
    if (bsdf->parts & PART_MEASURED) {
        return measured_sample(view, bsdf, u);
    }
    if ((bsdf->parts & PARTS_SECOND) && sample_choose(&u.x, bsdf->second_chance)) {
        return bsdf->parts & PART_CLEARCOAT ? clearcoat_sample(bsdf, u)
                                            : buried_metal_sample(bsdf, u);
    }
    if (!(bsdf->parts & PARTS_FACETS) || !sample_choose(&u.x, bsdf->facet_chance)) {
        return diffuse_sample(bsdf, u);
    }
    if (bsdf->parts & PART_ROUGH) {
        return facets_sample_rough(bsdf, u, u_extra);
    }
    return facets_sample_flat(bsdf, bsdf->facet_chance * (1.0f - bsdf->second_chance), u.x);
}

/* For a direction towards a sampled light. */
INLINE BsdfValue bsdf_eval(Features features, const ShadingView *view, const Bsdf *bsdf, Vec3 wi) {
    (void)features;
    return bsdf_eval_local(view, bsdf, frame_to_local(bsdf->frame, wi), true);
}

/* Gives a direction its weight and density, as if the BSDF had drawn it. */
INLINE BsdfSample bsdf_settle(const ShadingView *view, const Bsdf *bsdf, LobeSample lobe) {
    BsdfSample sample = lobe.sample;
    if (!lobe.settled) {
        const BsdfValue all = bsdf_eval_local(view, bsdf, sample.wi, false);
        sample.weight = rgb_scale(all.value, all.pdf >= FLT_MIN ? 1.0f / all.pdf : 0.0f);
        sample.pdf = all.pdf;
    }
    sample.eta = (bsdf->parts & PART_REFRACTS) && sample.wi.z < 0.0f ? bsdf->eta : 1.0f;
    sample.wi = frame_to_world(bsdf->frame, sample.wi);
    return sample;
}

/* `u` should be stratified. `u_extra` makes the choices that matter least. */
INLINE BsdfSample bsdf_sample(Features features, const ShadingView *view, const Bsdf *bsdf, Vec2 u,
                              float u_extra) {
    (void)features;
    return bsdf_settle(view, bsdf, bsdf_sample_lobe(view, bsdf, u, u_extra));
}

/* Whether some lobe is not a delta, so that sampling lights is worth while. */
INLINE bool bsdf_has_smooth_lobe(const Bsdf *bsdf) {
    return bsdf->parts & (PART_MATTE | PART_ROUGH | PART_SECOND_ROUGH | PART_HAIR | PART_MEASURED);
}

/* Whether light from behind can count in `bsdf_eval`. */
INLINE bool bsdf_transmits(const Bsdf *bsdf) {
    return (bsdf->parts & (PART_MATTE_BEHIND | PART_HAIR)) ||
           ((bsdf->parts & (PART_ROUGH | PART_SUBSURFACE)) == PART_ROUGH && facets_transmit(bsdf));
}

/* Whether it is glass, and `wi` goes through it or is reflected within it. */
INLINE bool bsdf_passes_view(const Bsdf *bsdf, Vec3 wi) {
    const bool within = (bsdf->parts & PART_REFRACTS) && bsdf->eta < 1.0f;
    return facets_transmit(bsdf) && !(bsdf->parts & PART_SUBSURFACE) &&
           (within || vec3_dot(bsdf->frame.z, wi) < 0.0f);
}

/* The share of light that a smooth, thin wall lets through unbent. */
INLINE Rgb bsdf_straight_transmittance(const Bsdf *bsdf) {
    return (bsdf->parts & (PART_THIN_WALL | PART_ROUGH)) == PART_THIN_WALL
               ? facets_split(bsdf, bsdf->wo.z).transmitted
               : rgb_grey(0.0f);
}

/* Whether nearly all that it shows is a sharp image of something else. */
INLINE bool bsdf_is_mirror_like(const Bsdf *bsdf) {
    const Vec2 alpha = bsdf->parts & PART_BURIED_METAL ? buried_metal_alpha(bsdf) : bsdf->alpha;
    const bool shows_matte = (bsdf->parts & (PART_MATTE | PART_BURIED_METAL)) == PART_MATTE;
    return (bsdf->parts & PARTS_FACETS) && !shows_matte &&
           !(bsdf->parts & (PART_HAZE | PART_SUBSURFACE)) &&
           max_float(alpha.x, alpha.y) < MIRROR_LIKE_ALPHA;
}

/* An estimate without noise, to guide the denoiser. */
INLINE Rgb bsdf_albedo(const Bsdf *bsdf) {
    return bsdf->albedo;
}

/* After bump and normal maps, on the side of wo. */
INLINE Vec3 bsdf_normal(const Bsdf *bsdf) {
    return bsdf->frame.z;
}

INLINE Rgb bsdf_unlit_colour(const Bsdf *bsdf) {
    return bsdf->parts & PART_UNLIT ? bsdf->albedo : rgb_grey(0.0f);
}
