/* Materials to test. Roughness is GGX alpha, but for glTF's, whose square is. */
#pragma once

#include "compile/material/material.h"

typedef struct NamedMaterial {
    const char *name;
    Material material;
} NamedMaterial;

enum {
    SAMPLE_MATERIALS = 34
};

typedef struct SampleMaterials {
    NamedMaterial items[SAMPLE_MATERIALS];
} SampleMaterials;

/* Every kind and every combination of lobes, all white or as near as the kind allows. */
SampleMaterials sample_materials(void);

Material white(MaterialKind kind);
Material rough_conductor(float alpha_u, float alpha_v);
Material rough_dielectric(MaterialKind kind, float alpha_u, float alpha_v);
Material coated_conductor(float coat_alpha, float metal_alpha);
Material with_haze(Material material, float thickness, Rgb albedo, float g);
Material gltf_opaque(float metallic, float roughness);
Material gltf_glass(float transmission, float roughness, bool solid);
Material with_clearcoat(Material material, float roughness);
Material with_sheen(Material material, float roughness);
Material with_anisotropy(Material material, float strength, float rotation);
Material with_film(Material material, float ior, float nanometres);
Material with_diffuse_transmission(Material material, float factor);
Material clear_hair(float beta_m, float beta_n, float tilt);
