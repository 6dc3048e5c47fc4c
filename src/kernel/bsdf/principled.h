/* glTF's metallic-roughness material with its KHR_materials
 * extensions. Metal, plastic and glass share one surface of facets. Each layer passes on what its
 * albedo leaves, and light lost between facets is given back by a gain, so white stays white.
 *
 * Turquin 2019, Practical Multiple Scattering Compensation for Microfacet Models. */
#pragma once

#include "kernel/bsdf/anisotropy.h"
#include "kernel/bsdf/clearcoat.h"
#include "kernel/bsdf/sheen.h"
#include "kernel/bsdf/thin_film.h"

#define MOST_DISPERSION 20.0f /* Every index then stays above 1. */
#define MOST_FILM_IOR 100.0f
#define MOST_FILM_THICKNESS 1e5f

typedef struct PrincipledTables {
    AlbedoTable head_on, grazing, sheen;
} PrincipledTables;

/* A scene has the larger kind if any of its materials is brushed. */
typedef struct BrushedTables {
    PrincipledTables plain;
    BrushedTable brushed;
} BrushedTables;

/* Reflection and refraction together, for one index. */
typedef struct GlassTables {
    AlbedoTable entering, leaving;
} GlassTables;

/* One Fresnel term on rough facets, with its gain applied. */
typedef struct Specular {
    Rgb head_on, grazing, albedo;
} Specular;

INLINE const PrincipledTables *principled_tables(const ShadingSite *site) {
    CHECK_SPAN(site->view->tables, site->material->prepared.table,
               sizeof(PrincipledTables) / sizeof(float));
    return (const PrincipledTables *)(site->view->tables + site->material->prepared.table);
}

INLINE float principled_input(const ShadingSite *site, Input input) {
    return saturate_float(site_float(site, input));
}

INLINE Vec2 principled_alpha(float roughness) {
    const float alpha = ggx_alpha_from(square(roughness), false);
    return vec2(alpha, alpha);
}

INLINE SchlickAlbedo schlick_albedo(const ShadingSite *site, float roughness, float cosine) {
    const PrincipledTables *tables = principled_tables(site);
    if (!ggx_is_rough(principled_alpha(roughness))) {
        const SchlickAlbedo flat = {1.0f - schlick_weight(cosine), schlick_weight(cosine)};
        return flat;
    }
    const SchlickAlbedo albedo = {albedo_table_at(&tables->head_on, roughness, cosine),
                                  albedo_table_at(&tables->grazing, roughness, cosine)};
    return albedo;
}

INLINE Specular specular_compensated(SchlickAlbedo single, Rgb head_on, float grazing) {
    const Rgb gain =
        rgb_madd(head_on, 1.0f / (single.head_on + single.grazing) - 1.0f, rgb_grey(1.0f));
    const Rgb albedo = rgb_madd(head_on, single.head_on, rgb_grey(grazing * single.grazing));
    const Specular specular = {rgb_mul(head_on, gain), rgb_scale(gain, grazing),
                               rgb_mul(albedo, gain)};
    return specular;
}

/* From inside, Schlick's term takes the angle outside. */
INLINE float glass_schlick_weight(float cosine, float eta) {
    return schlick_weight(eta < 1.0f ? refracted_cosine(cosine, eta) : cosine);
}

INLINE FacetSplit principled_split(const Bsdf *bsdf, float cosine) {
    const PrincipledLobes *lobes = &bsdf->principled;
    FacetSplit split = {
        rgb_lerp(lobes->opaque_head_on, lobes->opaque_grazing, schlick_weight(cosine)),
        rgb_grey(0.0f)};
    if (bsdf->parts & (PART_REFRACTS | PART_THIN_WALL)) {
        const float weight = glass_schlick_weight(cosine, bsdf->eta);
        const bool trapped = bsdf->eta < 1.0f && weight >= 1.0f;
        const Rgb fresnel =
            rgb_lerp(lobes->glass_head_on, rgb_grey(trapped ? 1.0f : lobes->glass_grazing), weight);
        split.reflected = rgb_madd(fresnel, lobes->glass_weight, split.reflected);
        split.transmitted =
            rgb_scale(lobes->glass_tint, trapped ? 0.0f : 1.0f - rgb_largest(fresnel));
    }
    return split;
}

/* Returns its albedo. There is none on the inside of a solid. */
INLINE float principled_set_clearcoat(const ShadingSite *site, Bsdf *bsdf) {
    if (!(bsdf->parts & PART_CLEARCOAT) || bsdf->eta < 1.0f) {
        bsdf->parts &= ~(Parts)(PART_CLEARCOAT | PART_SECOND_ROUGH);
        return 0.0f;
    }
    const PrincipledInputs *inputs = &site->material->principled;
    const float weight = principled_input(site, inputs->clearcoat);
    const float roughness = principled_input(site, inputs->clearcoat_roughness);
    const float cosine = vec3_dot(bsdf->principled.clearcoat_normal, bsdf->wo);
    const SchlickAlbedo single = schlick_albedo(site, roughness, cosine);
    bsdf->principled.clearcoat_weight = weight;
    bsdf->second_alpha = principled_alpha(roughness);
    bsdf->parts &= ggx_is_rough(bsdf->second_alpha) ? ~0U : ~(Parts)PART_SECOND_ROUGH;
    return weight * fmaf(CLEARCOAT_HEAD_ON, single.head_on, single.grazing);
}

/* Returns its albedo, given the share of light that reaches it. */
INLINE Rgb principled_set_sheen(const ShadingSite *site, Bsdf *bsdf, float share) {
    if (!(bsdf->parts & PART_SHEEN)) {
        return rgb_grey(0.0f);
    }
    const PrincipledInputs *inputs = &site->material->principled;
    const Rgb colour = rgb_scale(rgb_saturate(site_rgb(site, inputs->sheen_colour)), share);
    const float roughness = principled_input(site, inputs->sheen_roughness);
    const float albedo = albedo_table_at(&principled_tables(site)->sheen, roughness, bsdf->wo.z);
    bsdf->principled.sheen = rgb_scale(colour, 1.0f / max_float(albedo, 1.0f));
    bsdf->principled.sheen_alpha = sheen_alpha_from(roughness);
    return rgb_scale(bsdf->principled.sheen, albedo);
}

/* A solid takes the root of its colour, so that light which goes in and out is tinted once. */
INLINE void principled_set_glass(const ShadingSite *site, Bsdf *bsdf, Rgb base, float share,
                                 float roughness, SchlickAlbedo single) {
    float albedo = single.head_on + single.grazing;
    if (bsdf->parts & PART_REFRACTS) {
        CHECK_SPAN(site->view->tables, site->material->prepared.glass_table,
                   sizeof(GlassTables) / sizeof(float));
        const GlassTables *tables =
            (const GlassTables *)(site->view->tables + site->material->prepared.glass_table);
        const AlbedoTable *table = bsdf->eta < 1.0f ? &tables->leaving : &tables->entering;
        albedo = bsdf->parts & PART_ROUGH ? albedo_table_at(table, roughness, bsdf->wo.z) : 1.0f;
        base = rgb(sqrtf(base.r), sqrtf(base.g), sqrtf(base.b));
    }
    if (bsdf->parts & PART_DISPERSES) {
        const float dispersion =
            clamp_float(site->material->principled.dispersion, 0.0f, MOST_DISPERSION);
        bsdf->principled.dispersion = (site->material->prepared.eta - 1.0f) * dispersion / 40.0f;
    }
    bsdf->principled.glass_weight = share / albedo;
    bsdf->principled.glass_tint = rgb_scale(base, bsdf->principled.glass_weight);
}

/* A thin film at a point. Its weight is 0 if there is none. */
typedef struct ThinFilm {
    float weight, ior, thickness;
    float cosine; /* Of the view, outside. */
} ThinFilm;

INLINE ThinFilm principled_film(const ShadingSite *site, const Bsdf *bsdf) {
    ThinFilm film = {0.0f, 1.0f, 0.0f, 1.0f};
    if (bsdf->parts & PART_THIN_FILM) {
        const RareLobeInputs *inputs = &site->material->rare;
        const float thickness = lerp_float(inputs->thinnest_film, inputs->thickest_film,
                                           principled_input(site, inputs->film_thickness));
        film.weight = thickness > 0.0f ? principled_input(site, inputs->iridescence) : 0.0f;
        film.ior = clamp_float(site->material->principled.film_ior, 1.0f, MOST_FILM_IOR);
        film.thickness = min_float(thickness, MOST_FILM_THICKNESS);
        film.cosine = bsdf->eta < 1.0f ? refracted_cosine(bsdf->wo.z, bsdf->eta) : bsdf->wo.z;
    }
    return film;
}

/* The film is seen at the angle of the view, not of each facet, so that it costs nothing after the
 * set-up, and the tables of albedo still hold. */
INLINE Rgb head_on_under_film(Rgb head_on, ThinFilm film) {
    return film.weight > 0.0f
               ? rgb_lerp(head_on, film_head_on(head_on, film.ior, film.thickness, film.cosine),
                          film.weight)
               : head_on;
}

INLINE void principled_set_dielectric_fresnel(const ShadingSite *site, Bsdf *bsdf, ThinFilm film) {
    const PrincipledInputs *inputs = &site->material->principled;
    const float head_on = square((inputs->ior - 1.0f) / (inputs->ior + 1.0f));
    const Rgb colour = rgb_saturate(rgb_scale(site_rgb(site, inputs->specular_colour), head_on));
    bsdf->principled.glass_grazing = principled_input(site, inputs->specular);
    bsdf->principled.glass_head_on =
        rgb_scale(head_on_under_film(colour, film), bsdf->principled.glass_grazing);
}

INLINE Rgb rgb_weighted(Rgb a, float weight_a, Rgb b, float weight_b) {
    return rgb_madd(a, weight_a, rgb_scale(b, weight_b));
}

/* Returns their albedo, and leaves in `roughness` that of even facets with the same mean slope. */
INLINE SchlickAlbedo principled_set_facets(const ShadingSite *site, Bsdf *bsdf, float *roughness) {
    const float even = *roughness;
    const float strength = bsdf->parts & PART_BRUSHED ? brushing_at(site).z : 0.0f;
    bsdf->alpha = principled_alpha(even);
    if (strength > 0.0f) {
        bsdf->alpha = brushed_alpha(bsdf->alpha.x, strength);
        *roughness = sqrtf(sqrtf(0.5f * fmaf(bsdf->alpha.x, bsdf->alpha.x, square(bsdf->alpha.y))));
    }
    bsdf->parts &= ggx_is_rough(bsdf->alpha) ? ~0U : ~(Parts)PART_ROUGH;
    if (strength > 0.0f && (bsdf->parts & PART_ROUGH)) {
        const BrushedTables *tables = (const BrushedTables *)principled_tables(site);
        return brushed_albedo(&tables->brushed, even, strength, bsdf->wo);
    }
    return schlick_albedo(site, even, bsdf->wo.z);
}

/* `share` is of the light that passes the facets of plastic. */
INLINE void principled_set_matte(const ShadingSite *site, Bsdf *bsdf, Rgb base, float share) {
    bsdf->matte.front = rgb_scale(base, share);
    if (bsdf->parts & PART_MATTE_BEHIND) {
        const RareLobeInputs *inputs = &site->material->rare;
        const float through = principled_input(site, inputs->diffuse_transmission);
        const Rgb colour = rgb_saturate(site_rgb(site, inputs->diffuse_transmission_colour));
        bsdf->matte.front = rgb_scale(bsdf->matte.front, 1.0f - through);
        bsdf->matte.behind = rgb_scale(colour, share * through);
    }
}

/* Divides `share` of the light between the matte lobe and the facets, whose albedo it returns. */
INLINE Rgb principled_set_base(const ShadingSite *site, Bsdf *bsdf, Rgb base, float share) {
    const PrincipledInputs *inputs = &site->material->principled;
    PrincipledLobes *lobes = &bsdf->principled;
    float roughness = principled_input(site, inputs->roughness);
    const float metal_share = share * principled_input(site, inputs->metallic);
    const float glass_share = (share - metal_share) * principled_input(site, inputs->transmission);
    const float plastic_share = share - metal_share - glass_share;
    const SchlickAlbedo single = principled_set_facets(site, bsdf, &roughness);

    const ThinFilm film = principled_film(site, bsdf);
    principled_set_dielectric_fresnel(site, bsdf, film);
    const Specular metal = specular_compensated(single, head_on_under_film(base, film), 1.0f);
    const Specular plastic =
        specular_compensated(single, lobes->glass_head_on, lobes->glass_grazing);
    const float passed = saturate_float(1.0f - rgb_largest(plastic.albedo));
    lobes->opaque_head_on =
        rgb_weighted(metal.head_on, metal_share, plastic.head_on, plastic_share);
    lobes->opaque_grazing =
        rgb_weighted(metal.grazing, metal_share, plastic.grazing, plastic_share);
    principled_set_matte(site, bsdf, base, plastic_share * passed);
    if (glass_share > 0.0f) {
        principled_set_glass(site, bsdf, base, glass_share, roughness, single);
    } else {
        bsdf->parts &= ~(Parts)(PART_REFRACTS | PART_THIN_WALL | PART_DISPERSES);
    }
    const Rgb reflected =
        rgb_weighted(metal.albedo, metal_share, plastic.albedo, share - metal_share);
    return rgb_madd(base, glass_share * passed, reflected);
}

INLINE void principled_set_up(const ShadingSite *site, Bsdf *bsdf) {
    const float clearcoat = principled_set_clearcoat(site, bsdf);
    const Rgb sheen = principled_set_sheen(site, bsdf, 1.0f - clearcoat);
    const float share = saturate_float(1.0f - clearcoat - rgb_largest(sheen));
    const Rgb facets = principled_set_base(site, bsdf, bsdf->albedo, share);
    Rgb matte = rgb_add(bsdf->matte.front, sheen);
    if (bsdf->parts & PART_MATTE_BEHIND) {
        matte = rgb_add(matte, bsdf->matte.behind);
        /* Radiance changes across the wall of a solid, whichever lobe takes it over. */
        const float eta = bsdf->parts & PART_REFRACTS ? bsdf->eta : 1.0f;
        bsdf->matte.behind = rgb_scale(bsdf->matte.behind, 1.0f / square(eta));
    }
    bsdf->parts &=
        rgb_is_black(matte) ? ~(Parts)(PART_MATTE | PART_MATTE_BEHIND | PART_SHEEN) : ~0U;
    bsdf->facet_chance = chance_of(rgb_mean(facets), rgb_mean(matte));
    bsdf->second_chance = 1.0f - chance_of(rgb_mean(facets) + rgb_mean(matte), clearcoat);
    bsdf->albedo = rgb_add(rgb_add(facets, matte), rgb_grey(clearcoat));
}
