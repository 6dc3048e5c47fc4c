/* The surface of pbrt's `subsurface`: a dielectric on the way in, and a matte lobe on the way out.
 * Between them lies the walk of path/path_subsurface.h, whose medium is worked out here.
 *
 * pbrt has a diffusion profile there. The walk's medium is the one that, as a half-space, gives
 * back the same share of light as that profile and spreads it as far. */
#pragma once

#include "kernel/bsdf/bsdf_types.h"
#include "kernel/bsdf/table.h"

enum {
    SUBSURFACE_ENTRIES = 33
};

/* For one index and one g. The host fills it. */
typedef struct SubsurfaceTable {
    alignas(16) float eta;
    float exit_gain;                       /* Gives the lobe on the way out an albedo of 1. */
    float reflectance[SUBSURFACE_ENTRIES]; /* By `subsurface_place_of_albedo`. */
    float stretch[SUBSURFACE_ENTRIES];     /* The walk's free path over pbrt's, by reflectance. */
} SubsurfaceTable;

INLINE const SubsurfaceTable *subsurface_table(const ShadingView *view, uint32_t offset) {
    CHECK_SPAN(view->tables, offset, sizeof(SubsurfaceTable) / sizeof(float));
    return (const SubsurfaceTable *)(view->tables + offset);
}

INLINE float subsurface_place_of_albedo(float albedo) {
    return 1.0f - sqrtf(safe_sqrt(1.0f - albedo));
}

INLINE float subsurface_entry_at(const float entries[SUBSURFACE_ENTRIES], float place) {
    const TableStep step = table_step(place, SUBSURFACE_ENTRIES);
    return lerp_float(entries[step.index], entries[step.index + 1], step.blend);
}

INLINE Rgb subsurface_entries_at(const float entries[SUBSURFACE_ENTRIES], Rgb places) {
    return rgb(subsurface_entry_at(entries, places.r), subsurface_entry_at(entries, places.g),
               subsurface_entry_at(entries, places.b));
}

/* The share that each collision must absorb for an isotropic half-space to have this reflectance
 * under diffuse light. It solves van de Hulst's R = (1 - s) (1 - 0.139 s) / (1 + 1.17 s) for s^2.
 */
INLINE float subsurface_absorption(float reflectance) {
    const float lost = 1.0f - reflectance, b = fmaf(1.17f, reflectance, 1.139f);
    return min_float(square(2.0f * lost / (b + sqrtf(fmaf(b, b, -0.556f * lost)))), 1.0f);
}

/* 1 / x, finite for any x that a texture can give. */
INLINE Rgb subsurface_inverse(Rgb x) {
    return rgb(1.0f / clamp_float(x.r, 0x1p-60f, 0x1p60f),
               1.0f / clamp_float(x.g, 0x1p-60f, 0x1p60f),
               1.0f / clamp_float(x.b, 0x1p-60f, 0x1p60f));
}

INLINE Rgb subsurface_coefficient_at(const ShadingSite *site, Input input) {
    const Rgb c = site_rgb(site, input);
    return rgb(clamp_float(c.r, 0.0f, 0x1p59f), clamp_float(c.g, 0.0f, 0x1p59f),
               clamp_float(c.b, 0.0f, 0x1p59f));
}

/* As in pbrt, textures are read where the path goes in. Either side of the surface is a way in. */
INLINE void subsurface_set_up(const ShadingSite *site, Bsdf *bsdf) {
    const SubsurfaceInputs *inputs = &site->material->subsurface;
    const SubsurfaceTable *table = subsurface_table(site->view, bsdf->table);
    Rgb reflectance = bsdf->albedo, free_path;
    if (site->material->from_reflectance) {
        free_path = subsurface_coefficient_at(site, inputs->mfp);
    } else {
        const Rgb sigma_s = subsurface_coefficient_at(site, inputs->sigma_s);
        free_path =
            subsurface_inverse(rgb_add(sigma_s, subsurface_coefficient_at(site, inputs->sigma_a)));
        const Rgb albedo = rgb_mul(sigma_s, free_path);
        reflectance =
            subsurface_entries_at(table->reflectance, rgb(subsurface_place_of_albedo(albedo.r),
                                                          subsurface_place_of_albedo(albedo.g),
                                                          subsurface_place_of_albedo(albedo.b)));
    }
    bsdf->subsurface.reflectance = reflectance;
    bsdf->subsurface.free_path =
        rgb_mul(free_path, subsurface_entries_at(table->stretch, reflectance));
    bsdf->eta = table->eta;
    /* Rough facets reflect little more at the rim than head-on. */
    const float cosine = max_float(bsdf->wo.z, min_float(2.0f * bsdf->alpha.x, 1.0f));
    bsdf->albedo = rgb_lerp(reflectance, rgb_grey(1.0f), fresnel_dielectric(cosine, bsdf->eta));
}

/* Where a walk comes out: Lambertian, times the share that a smooth surface passes. */
INLINE Bsdf subsurface_exit_bsdf(const SubsurfaceTable *table, Vec3 normal) {
    Bsdf bsdf;
    memset(&bsdf, 0, sizeof bsdf);
    bsdf.frame = frame_around(normal);
    bsdf.wo = vec3(0.0f, 0.0f, 1.0f);
    bsdf.parts = PART_MATTE | PART_SUBSURFACE_EXIT;
    bsdf.albedo = rgb_grey(1.0f);
    bsdf.matte.front = rgb_grey(table->exit_gain);
    bsdf.eta = table->eta;
    return bsdf;
}
