/* Phong materials, with MTL's PBR keys, as the nearest physical ones. */
#include "base/path.h"
#include "import/model/conversion.h"

#define MTL_DEFAULT_GREY 0.6f /* What Assimp reports where there is no Kd. */
#define CLAY_REFLECTANCE 0.62f
#define CLAY_ROUGHNESS 0.45f
#define SHEEN_ROUGHNESS 0.5f

static uint32_t colour_texture_add(Conversion *conversion, enum aiTextureType type,
                                   enum aiTextureType otherwise) {
    const uint32_t texture = key_texture(conversion, type, CHANNEL_RGB, ENCODING_SRGB);
    return texture != NO_INDEX ? texture
                               : key_texture(conversion, otherwise, CHANNEL_RGB, ENCODING_SRGB);
}

/* A map replaces the number. */
static Input share_input(Conversion *conversion, float value, enum aiTextureType type) {
    const uint32_t texture = key_texture(conversion, type, CHANNEL_MEAN, ENCODING_LINEAR);
    return texture != NO_INDEX ? input_texture(texture) : input_float(saturate_float(value));
}

static bool is_grey(Rgb colour) {
    return colour.r == colour.g && colour.g == colour.b;
}

/* The file gave none, and Assimp made one up. */
static bool is_made_up(const Conversion *conversion) {
    struct aiString name;
    return aiGetMaterialString(conversion->source, AI_MATKEY_NAME, &name) != aiReturn_SUCCESS ||
           strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0;
}

/* MTL multiplies a map by Kd; in the other formats it replaces the colour. */
static void colour_convert(Conversion *conversion, bool has_vertex_colours) {
    Material *material = &conversion->material;
    const bool has_base = !rgb_is_black(key_colour(conversion, AI_MATKEY_BASE_COLOR, 0));
    Rgb colour =
        rgb_saturate(has_base ? key_colour(conversion, AI_MATKEY_BASE_COLOR, 0)
                              : key_colour(conversion, AI_MATKEY_COLOR_DIFFUSE, CLAY_REFLECTANCE));
    const uint32_t texture =
        colour_texture_add(conversion, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE);
    if (texture != NO_INDEX) {
        const bool is_given =
            !rgb_is_black(colour) && !(is_grey(colour) && colour.r == MTL_DEFAULT_GREY);
        colour =
            is_given && path_has_suffix(conversion->model->path, ".obj") ? colour : rgb_grey(1);
    } else if (is_made_up(conversion) && is_grey(colour)) {
        colour = rgb_grey(has_vertex_colours ? 1.0f : CLAY_REFLECTANCE);
    }
    material->colour = (Input){colour, texture};
    /* Beside a texture, vertex colours are usually masks for a game's shaders. */
    material->vertex_colours = has_vertex_colours && texture == NO_INDEX;
}

/* Walter et al. 2007 match a Phong exponent with alpha = sqrt(2 / (exponent + 2)). */
static float roughness_from_exponent(float exponent) {
    return sqrtf(sqrtf(2.0f / (max_float(exponent, 0.0f) + 2.0f)));
}

static void gloss_convert(Conversion *conversion) {
    PrincipledInputs *inputs = &conversion->material.principled;
    const float exponent = key_number(conversion, AI_MATKEY_SHININESS, 0);
    const float roughness = key_number(conversion, AI_MATKEY_ROUGHNESS_FACTOR, ABSENT);
    const float fallback =
        is_made_up(conversion) ? CLAY_ROUGHNESS : roughness_from_exponent(exponent);
    inputs->roughness = share_input(conversion, roughness >= 0 ? roughness : fallback,
                                    aiTextureType_DIFFUSE_ROUGHNESS);
    inputs->metallic = share_input(conversion, key_number(conversion, AI_MATKEY_METALLIC_FACTOR, 0),
                                   aiTextureType_METALNESS);
    /* Exporters write 0.5 for the usual 4% of a plastic. */
    const float specular = 2.0f * rgb_largest(key_colour(conversion, AI_MATKEY_COLOR_SPECULAR, 0));
    const bool is_physical = roughness >= 0 || inputs->roughness.texture != NO_INDEX;
    inputs->specular = share_input(
        conversion, (is_physical && specular == 0) || is_made_up(conversion) ? 1 : specular,
        aiTextureType_SPECULAR);
    const float ior = key_number(conversion, AI_MATKEY_REFRACTI, 1);
    inputs->ior = ior > 1.0f ? ior : inputs->ior;
}

static void layers_convert(Conversion *conversion) {
    PrincipledInputs *inputs = &conversion->material.principled;
    inputs->clearcoat =
        input_float(saturate_float(key_number(conversion, AI_MATKEY_CLEARCOAT_FACTOR, 0)));
    inputs->clearcoat_roughness = input_float(
        saturate_float(key_number(conversion, AI_MATKEY_CLEARCOAT_ROUGHNESS_FACTOR, 0)));
    /* MTL's Ps is one number, which Assimp stores as red. */
    const float sheen = rgb_largest(key_colour(conversion, AI_MATKEY_SHEEN_COLOR_FACTOR, 0));
    inputs->sheen_colour = share_input(conversion, sheen, aiTextureType_SHEEN);
    inputs->sheen_roughness = input_float(SHEEN_ROUGHNESS);
}

static void emission_convert(Conversion *conversion) {
    const Rgb colour = key_colour(conversion, AI_MATKEY_COLOR_EMISSIVE, 0);
    const uint32_t texture =
        colour_texture_add(conversion, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE);
    const Input radiance = {texture != NO_INDEX && rgb_is_black(colour) ? rgb_grey(1) : colour,
                            texture};
    conversion->shape.emission = (Emission){.radiance = radiance};
}

static bool is_matte(const PrincipledInputs *inputs) {
    return inputs->specular.value.r == 0 && inputs->metallic.value.r == 0 &&
           inputs->clearcoat.value.r == 0 && inputs->sheen_colour.value.r == 0;
}

bool material_convert(Model *model, const struct aiMaterial *source, Usage *usage) {
    Conversion conversion = {model, source, material_default(MATERIAL_PRINCIPLED), shape_default(),
                             false};
    colour_convert(&conversion, usage->has_vertex_colours);
    gloss_convert(&conversion);
    layers_convert(&conversion);
    transparency_convert(&conversion);
    relief_convert(&conversion);
    emission_convert(&conversion);
    if (is_matte(&conversion.material.principled)) {
        conversion.material.kind = MATERIAL_DIFFUSE;
    }
    usage->shape = conversion.shape;
    usage->shape.material = (uint32_t)model->scene->materials.count;
    return !conversion.failed &&
           array_push(&model->scene->materials, conversion.material, model->error);
}
