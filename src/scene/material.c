/* The inputs that each kind of material has, and their values where its file gives none. */
#include "scene/material.h"

static Roughness roughness_smooth(void) {
    return (Roughness){input_float(0.0f), input_float(0.0f)};
}

static ConductorInputs conductor_copper(void) {
    return (ConductorInputs){.eta = input_rgb(rgb(0.169f, 0.976f, 1.211f)),
                             .k = input_rgb(rgb(3.647f, 2.621f, 2.366f)),
                             .roughness = roughness_smooth()};
}

static DielectricInputs dielectric_glass(void) {
    return (DielectricInputs){.roughness = roughness_smooth(),
                              .thickness = input_float(0.01f),
                              .albedo = input_float(0.0f),
                              .g = input_float(0.0f),
                              .eta = 1.5f,
                              .max_depth = 10};
}

static PrincipledInputs principled_rough_metal(void) {
    return (PrincipledInputs){.metallic = input_float(1.0f),
                              .roughness = input_float(1.0f),
                              .transmission = input_float(0.0f),
                              .specular = input_float(1.0f),
                              .specular_colour = input_float(1.0f),
                              .clearcoat = input_float(0.0f),
                              .clearcoat_roughness = input_float(0.0f),
                              .sheen_colour = input_float(0.0f),
                              .sheen_roughness = input_float(0.0f),
                              .clearcoat_normal_map = NO_INDEX,
                              .clearcoat_normal_scale = 1.0f,
                              .ior = 1.5f,
                              .film_ior = 1.3f};
}

static RareLobeInputs rare_lobes_none(void) {
    return (RareLobeInputs){.anisotropy = input_float(0.0f),
                            .iridescence = input_float(0.0f),
                            .film_thickness = input_float(1.0f),
                            .diffuse_transmission = input_float(0.0f),
                            .diffuse_transmission_colour = input_float(1.0f),
                            .anisotropy_turn = {1.0f, 0.0f},
                            .thinnest_film = 100.0f,
                            .thickest_film = 400.0f};
}

/* Whole milk, in millimetres. */
static SubsurfaceInputs subsurface_milk(void) {
    return (SubsurfaceInputs){.sigma_a = input_rgb(rgb(0.0011f, 0.0024f, 0.014f)),
                              .sigma_s = input_rgb(rgb(2.55f, 3.21f, 3.77f)),
                              .mfp = input_float(1.0f)};
}

/* Brown: 1.3 of eumelanin. */
static HairInputs hair_brown(void) {
    return (HairInputs){.pigments = {input_rgb(rgb_scale(EUMELANIN, 1.3f)), input_float(0.0f)},
                        .eta = input_float(1.55f),
                        .beta_m = input_float(0.3f),
                        .beta_n = input_float(0.3f),
                        .tilt = input_float(2.0f)};
}

static float default_colour(MaterialKind kind) {
    switch (kind) {
    case MATERIAL_PRINCIPLED:
    case MATERIAL_UNLIT:
        return 1.0f;
    case MATERIAL_DIFFUSE_TRANSMISSION:
        return 0.25f;
    default:
        return 0.5f;
    }
}

Material material_default(MaterialKind kind) {
    Material material = {.kind = kind,
                         .normal_map = NO_INDEX,
                         .normal_scale = 1.0f,
                         .remap_roughness = true,
                         .colour = input_float(default_colour(kind)),
                         .bump = input_float(0.0f),
                         .transmittance = input_float(0.25f),
                         .conductor = conductor_copper(),
                         .dielectric = dielectric_glass(),
                         .principled = principled_rough_metal(),
                         .mix = {.amount = input_float(0.5f), .materials = {NO_INDEX, NO_INDEX}}};
    if (kind == MATERIAL_PRINCIPLED) {
        material.rare = rare_lobes_none();
    }
    if (kind == MATERIAL_HAIR) {
        material.hair = hair_brown();
    }
    if (kind == MATERIAL_SUBSURFACE) {
        material.subsurface = subsurface_milk();
        material.dielectric.eta = 1.33f;
    }
    return material;
}

MaterialInputs material_inputs(Material *material) {
    if (material->kind == MATERIAL_PRINCIPLED) {
        PrincipledInputs *common = &material->principled;
        RareLobeInputs *rare = &material->rare;
        return (MaterialInputs){
            {&material->colour, &material->bump, &common->metallic, &common->roughness,
             &common->transmission, &common->specular, &common->specular_colour, &common->clearcoat,
             &common->clearcoat_roughness, &common->sheen_colour, &common->sheen_roughness,
             &rare->anisotropy, &rare->iridescence, &rare->film_thickness,
             &rare->diffuse_transmission, &rare->diffuse_transmission_colour}};
    }
    if (material->kind == MATERIAL_DIFFUSE || material->kind == MATERIAL_MEASURED ||
        material->kind == MATERIAL_UNLIT) {
        return (MaterialInputs){{&material->colour, &material->bump}};
    }
    if (material->kind == MATERIAL_HAIR) {
        HairInputs *hair = &material->hair;
        return (MaterialInputs){{&material->colour, &hair->pigments[0], &hair->pigments[1],
                                 &hair->eta, &hair->beta_m, &hair->beta_n, &hair->tilt}};
    }
    DielectricInputs *dielectric = &material->dielectric;
    if (material->kind == MATERIAL_SUBSURFACE) {
        SubsurfaceInputs *medium = &material->subsurface;
        return (MaterialInputs){{&material->colour, &material->bump, &dielectric->roughness.u,
                                 &dielectric->roughness.v, &medium->sigma_a, &medium->sigma_s,
                                 &medium->mfp}};
    }
    ConductorInputs *conductor = &material->conductor;
    return (MaterialInputs){{&material->colour, &material->bump, &material->transmittance,
                             &material->mix.amount, &conductor->eta, &conductor->k,
                             &conductor->roughness.u, &conductor->roughness.v,
                             &dielectric->roughness.u, &dielectric->roughness.v,
                             &dielectric->thickness, &dielectric->albedo, &dielectric->g}};
}
