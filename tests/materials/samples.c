#include "samples.h"

Material white(MaterialKind kind) {
    Material material = material_default(kind);
    material.colour = input_float(1.0f);
    material.from_reflectance = true;
    material.remap_roughness = false;
    return material;
}

Material rough_conductor(float alpha_u, float alpha_v) {
    Material material = white(MATERIAL_CONDUCTOR);
    material.conductor.roughness = (Roughness){input_float(alpha_u), input_float(alpha_v)};
    return material;
}

Material rough_dielectric(MaterialKind kind, float alpha_u, float alpha_v) {
    Material material = white(kind);
    material.dielectric.roughness = (Roughness){input_float(alpha_u), input_float(alpha_v)};
    return material;
}

Material coated_conductor(float coat_alpha, float metal_alpha) {
    Material material = rough_dielectric(MATERIAL_COATED_CONDUCTOR, coat_alpha, coat_alpha);
    material.conductor.roughness = (Roughness){input_float(metal_alpha), input_float(metal_alpha)};
    return material;
}

Material with_haze(Material material, float thickness, Rgb albedo, float g) {
    material.dielectric.thickness = input_float(thickness);
    material.dielectric.albedo = input_rgb(albedo);
    material.dielectric.g = input_float(g);
    return material;
}

Material gltf_opaque(float metallic, float roughness) {
    Material material = white(MATERIAL_PRINCIPLED);
    material.principled.metallic = input_float(metallic);
    material.principled.roughness = input_float(roughness);
    return material;
}

Material gltf_glass(float transmission, float roughness, bool solid) {
    Material material = gltf_opaque(0.0f, roughness);
    material.principled.transmission = input_float(transmission);
    material.principled.solid = solid;
    return material;
}

Material with_clearcoat(Material material, float roughness) {
    material.principled.clearcoat = input_float(1.0f);
    material.principled.clearcoat_roughness = input_float(roughness);
    return material;
}

Material with_sheen(Material material, float roughness) {
    material.principled.sheen_colour = input_float(1.0f);
    material.principled.sheen_roughness = input_float(roughness);
    return material;
}

Material with_anisotropy(Material material, float strength, float rotation) {
    material.rare.anisotropy = input_float(strength);
    material.rare.anisotropy_turn = vec2(cosf(rotation), sinf(rotation));
    return material;
}

Material with_film(Material material, float ior, float nanometres) {
    material.rare.iridescence = input_float(1.0f);
    material.rare.thickest_film = nanometres;
    material.principled.film_ior = ior;
    return material;
}

Material with_diffuse_transmission(Material material, float factor) {
    material.rare.diffuse_transmission = input_float(factor);
    return material;
}

Material clear_hair(float beta_m, float beta_n, float tilt) {
    Material material = material_default(MATERIAL_HAIR);
    material.hair.pigments[0] = input_float(0.0f);
    material.hair.beta_m = input_float(beta_m);
    material.hair.beta_n = input_float(beta_n);
    material.hair.tilt = input_float(tilt);
    return material;
}

static Material lampshade(void) {
    Material material = material_default(MATERIAL_DIFFUSE_TRANSMISSION);
    material.transmittance = input_float(0.75f);
    return material;
}

SampleMaterials sample_materials(void) {
    const Material rough_coat = rough_dielectric(MATERIAL_COATED_DIFFUSE, 0.3f, 0.3f);
    return (SampleMaterials){{
        {"diffuse", white(MATERIAL_DIFFUSE)},
        {"diffuse transmission", lampshade()},
        {"mirror", rough_conductor(0.0f, 0.0f)},
        {"rough conductor", rough_conductor(0.3f, 0.3f)},
        {"anisotropic conductor", rough_conductor(0.15f, 0.7f)},
        {"glass", white(MATERIAL_DIELECTRIC)},
        {"rough glass", rough_dielectric(MATERIAL_DIELECTRIC, 0.5f, 0.5f)},
        {"anisotropic glass", rough_dielectric(MATERIAL_DIELECTRIC, 0.8f, 0.4f)},
        {"thin glass", white(MATERIAL_THIN_DIELECTRIC)},
        {"smooth coat", white(MATERIAL_COATED_DIFFUSE)},
        {"rough coat", rough_coat},
        {"hazy coat", with_haze(rough_coat, 0.5f, rgb_grey(1.0f), 0.3f)},
        {"smooth coat on a mirror", coated_conductor(0.0f, 0.0f)},
        {"smooth coat on rough metal", coated_conductor(0.0f, 0.3f)},
        {"rough coat on rough metal", coated_conductor(0.3f, 0.2f)},
        {"glTF smooth plastic", gltf_opaque(0.0f, 0.0f)},
        {"glTF rough metal", gltf_opaque(1.0f, 1.0f)},
        {"glTF half metal", gltf_opaque(0.5f, 0.5f)},
        {"glTF smooth solid", gltf_glass(1.0f, 0.0f, true)},
        {"glTF cloudy solid", gltf_glass(0.6f, 0.75f, true)},
        {"glTF frosted pane", gltf_glass(1.0f, 0.6f, false)},
        {"glTF smooth clearcoat", with_clearcoat(gltf_opaque(1.0f, 0.6f), 0.0f)},
        {"glTF sheen", with_sheen(gltf_opaque(0.0f, 0.7f), 0.5f)},
        {"glTF with every layer",
         with_clearcoat(with_sheen(gltf_glass(0.5f, 0.6f, false), 0.8f), 0.5f)},
        {"glTF brushed metal", with_anisotropy(gltf_opaque(1.0f, 0.4f), 0.8f, 0.3f)},
        {"glTF brushed plastic", with_anisotropy(gltf_opaque(0.0f, 0.5f), 1.0f, -2.0f)},
        {"glTF brushed pane", with_anisotropy(gltf_glass(1.0f, 0.5f, false), 0.5f, 1.0f)},
        {"glTF film on metal", with_film(gltf_opaque(1.0f, 0.5f), 1.3f, 400.0f)},
        {"glTF leaf", with_diffuse_transmission(gltf_opaque(0.0f, 0.5f), 0.4f)},
        {"glTF curtain",
         with_sheen(with_diffuse_transmission(gltf_opaque(0.0f, 0.0f), 1.0f), 0.6f)},
        {"glTF wax", with_diffuse_transmission(gltf_glass(0.4f, 0.75f, true), 0.7f)},
        {"glossy hair", clear_hair(0.15f, 0.3f, 2.0f)},
        {"rough fur", clear_hair(0.8f, 0.9f, -6.0f)},
        {"white hair", white(MATERIAL_HAIR)},
    }};
}
