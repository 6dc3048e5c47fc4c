/* From a prepared material and a point to a Bsdf. bsdf/bsdf.h says what to do with one. */
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/material/material_normal.h"

#define LEAST_COSINE 1e-6f /* Of wo, so that nothing divides by 0 at the horizon. */

INLINE Parts material_parts(Features features, const Material *material) {
    const Parts possible = parts_within(features);
    const Parts certain = possible & (PARTS_FACETS | PART_UNLIT | PART_HAIR) ? 0 : PART_MATTE;
    return (material->prepared.parts & possible) | certain;
}

INLINE void material_resolve_mix(ShadingSite *site) {
    while (material_parts(site->features, site->material) & PART_MIX) {
        const MixInputs *mix = &site->material->mix;
        const bool second = sample_choose(&site->u, saturate_float(site_float(site, mix->amount)));
        site->material = &AT(site->view->materials, mix->materials[second]);
    }
}

INLINE Rgb material_colour(const ShadingSite *site, Parts parts) {
    const Material *material = site->material;
    Rgb colour = site_rgb(site, material->colour);
    if (parts & PART_COLOUR_IMAGE) {
        const DirectImage image = material->prepared.colour_image;
        colour = rgb_mul(colour, direct_image_colour(site->view, image, site->point->uv));
    }
    if ((parts & PART_VARYING) && material->vertex_colours) {
        colour = rgb_mul(colour, site->point->colour);
    }
    return rgb_saturate(colour);
}

INLINE void bsdf_set_roughness(const ShadingSite *site, Bsdf *bsdf) {
    const Material *material = site->material;
    const float alpha = material->prepared.alpha;
    bsdf->alpha = vec2(alpha, bsdf->parts & PART_ANISOTROPIC ? material->prepared.alpha_v : alpha);
    const Parts varying = PART_VARYING | PART_ROUGH;
    if ((bsdf->parts & (varying | PART_PRINCIPLED)) == varying) {
        const bool metal = bsdf->parts & PART_CONDUCTOR;
        bsdf->alpha = roughness_alpha_at(site, metal ? &material->conductor.roughness
                                                     : &material->dielectric.roughness);
        bsdf->parts &= ggx_is_rough(bsdf->alpha) ? ~0U : ~(Parts)PART_ROUGH;
    }
}

/* The way along which anisotropic facets have their first roughness. */
INLINE Vec3 material_grain(const ShadingSite *site, Parts parts) {
    if (!(parts & PART_BRUSHED)) {
        return surface_tangent(site->features, site->point);
    }
    const Material *material = site->material;
    const uint32_t map =
        material->normal_map != NO_INDEX ? material->normal_map : material->rare.anisotropy.texture;
    const Vec3 brushing = brushing_at(site);
    return frame_to_world(normal_map_frame(site, map), vec3(brushing.x, brushing.y, 0.0f));
}

INLINE void bsdf_set_frame(const ShadingSite *site, Bsdf *bsdf, Vec3 wo) {
    const Vec3 normal = material_normal(site, bsdf->parts);
    const bool bends = bsdf->parts & PART_PRINCIPLED;
    const bool inside = vec3_dot(bends ? site->point->geometric_normal : normal, wo) < 0.0f;
    Vec3 facing = inside ? vec3_negate(normal) : normal;
    facing = bends ? normal_bent_into_view(facing, wo) : facing;
    bsdf->frame = bsdf->parts & (PART_ANISOTROPIC | PART_BRUSHED)
                      ? frame_along(facing, material_grain(site, bsdf->parts))
                      : frame_around(facing);
    bsdf->wo = frame_to_local(bsdf->frame, wo);
    bsdf->wo.z = clamp_float(bsdf->wo.z, LEAST_COSINE, 1.0f);
    const float eta = site->material->prepared.eta;
    bsdf->eta = inside && (bsdf->parts & PART_REFRACTS) ? 1.0f / eta : eta;
}

/* In the frame of the base. The base's normal map does not move it. */
INLINE Vec3 clearcoat_normal(const ShadingSite *site, const Bsdf *bsdf, Vec3 wo) {
    const PrincipledInputs *inputs = &site->material->principled;
    Vec3 normal = site->point->shading_normal;
    if ((bsdf->parts & PART_VARYING) && inputs->clearcoat_normal_map != NO_INDEX) {
        normal = normal_mapped(site, inputs->clearcoat_normal_map, inputs->clearcoat_normal_scale);
    }
    normal = vec3_dot(site->point->geometric_normal, wo) < 0.0f ? vec3_negate(normal) : normal;
    return frame_to_local(bsdf->frame, normal_bent_into_view(normal, wo));
}

/* `wo` is unit and points away from the surface. `u_mix` is uniform in [0, 1), and is read only
 * with FEATURE_RARE_MATERIALS. An interface lets light straight through, as a delta lobe. Noise and
 * bumps lose the detail that is too fine for `camera`, unless that is NULL. */
INLINE Bsdf material_bsdf_seen(Features features, const ShadingView *view, uint32_t material,
                               const SurfacePoint *point, const Camera *camera, Vec3 wo,
                               float u_mix) {
    ShadingSite site = {features, view, &AT(view->materials, material), point, u_mix, camera, NULL};
    Footprint footprint;
    if (features & FEATURE_PROCEDURALS) {
        footprint = footprint_at(camera, point);
        site.footprint = &footprint;
    }
    material_resolve_mix(&site);
    Bsdf bsdf;
    memset(&bsdf, 0, sizeof bsdf);
    bsdf.parts = material_parts(features, site.material);
    bsdf.table = site.material->prepared.table;
    bsdf.facet_chance = 1.0f;
    bsdf.albedo = material_colour(&site, bsdf.parts);
    bsdf.matte.front = bsdf.parts & PART_UNLIT ? rgb_grey(0.0f) : bsdf.albedo;
    bsdf_set_frame(&site, &bsdf, wo);
    bsdf_set_roughness(&site, &bsdf);
    if (bsdf.parts & PART_CLEARCOAT) {
        bsdf.principled.clearcoat_normal = clearcoat_normal(&site, &bsdf, wo);
    }
    bsdf_set_up(&site, &bsdf);
    /* Changes nothing, but nvcc loses the first mask among the set-ups' branches. */
    bsdf.parts &= parts_within(features);
    return bsdf;
}

INLINE Bsdf material_bsdf(Features features, const ShadingView *view, uint32_t material,
                          const SurfacePoint *point, Vec3 wo, float u_mix) {
    return material_bsdf_seen(features, view, material, point, NULL, wo, u_mix);
}
