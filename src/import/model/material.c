/* Phong materials, with MTL's PBR keys, as the nearest physical ones. */
#include <assimp/ObjMaterial.h>
#include <assimp/material.h>

#include "base/path.h"
#include "import/model/model.h"
#include "scene/material.h"

#define ABSENT (-1.0f)
#define MTL_DEFAULT_GREY 0.6f /* What Assimp reports where there is no Kd. */
#define CLAY_REFLECTANCE 0.62f
#define CLAY_ROUGHNESS 0.45f
#define SHEEN_ROUGHNESS 0.5f
#define BUMP_HEIGHT 0.002f /* Of white over black, as a share of the model's diagonal. */

/* MTL's `illum` values that ask for traced rays. */
enum {
    ILLUM_MIRROR = 3,
    ILLUM_GLASS = 4,
    ILLUM_FRESNEL_MIRROR = 5,
    ILLUM_REFRACTION = 6,
    ILLUM_FRESNEL_REFRACTION = 7,
    ILLUM_UNTRACED_GLASS = 9,
};

typedef struct Conversion {
    Model *model;
    const struct aiMaterial *source;
    Material material;
    Shape shape;
    bool failed;
} Conversion;

/* Assimp's key macros stand for three arguments. */
static float number_get(const Conversion *conversion, const char *key, unsigned type,
                        unsigned index, float fallback) {
    float value = fallback;
    aiGetMaterialFloatArray(conversion->source, key, type, index, &value, NULL);
    return isfinite(value) ? value : fallback;
}

static Rgb colour_get(const Conversion *conversion, const char *key, unsigned type, unsigned index,
                      float fallback) {
    struct aiColor4D colour = {fallback, fallback, fallback, 1.0f};
    aiGetMaterialColor(conversion->source, key, type, index, &colour);
    return isfinite(colour.r + colour.g + colour.b)
               ? rgb(max_float(colour.r, 0), max_float(colour.g, 0), max_float(colour.b, 0))
               : rgb_grey(fallback);
}

static Wrap wrap_from(float mode) {
    return mode == aiTextureMapMode_Clamp    ? WRAP_CLAMP
           : mode == aiTextureMapMode_Mirror ? WRAP_MIRROR
                                             : WRAP_REPEAT;
}

/* NO_INDEX if the material has no such picture. */
static uint32_t texture_add(Conversion *conversion, enum aiTextureType type, Channel channel,
                            Encoding encoding) {
    const Picture *picture = picture_of(conversion->model, conversion->source, type);
    if (!picture) {
        return NO_INDEX;
    }
    const bool is_second = number_get(conversion, AI_MATKEY_UVWSRC(type, 0), 0) == 1;
    const Texture texture = {
        .kind = TEXTURE_IMAGE,
        .mapping = is_second ? MAPPING_SECOND_UV : MAPPING_UV,
        .to_texture = affine_identity(),
        .lookup = {.image = picture->image,
                   .wrap_s = wrap_from(number_get(conversion, AI_MATKEY_MAPPINGMODE_U(type, 0), 0)),
                   .wrap_t = wrap_from(number_get(conversion, AI_MATKEY_MAPPINGMODE_V(type, 0), 0)),
                   .channel =
                       channel == CHANNEL_ALPHA && !picture->has_alpha ? CHANNEL_MEAN : channel,
                   .encoding = picture->is_linear ? ENCODING_LINEAR : encoding,
                   .scale = 1.0f},
        .a = input_float(0.0f),
        .b = input_float(0.0f),
        .amount = input_float(0.0f),
    };
    Scene *scene = conversion->model->scene;
    conversion->failed |= !array_push(&scene->textures, texture, conversion->model->error);
    return (uint32_t)scene->textures.count - 1;
}

static uint32_t colour_texture_add(Conversion *conversion, enum aiTextureType type,
                                   enum aiTextureType otherwise) {
    const uint32_t texture = texture_add(conversion, type, CHANNEL_RGB, ENCODING_SRGB);
    return texture != NO_INDEX ? texture
                               : texture_add(conversion, otherwise, CHANNEL_RGB, ENCODING_SRGB);
}

/* A map replaces the number. */
static Input share_input(Conversion *conversion, float value, enum aiTextureType type) {
    const uint32_t texture = texture_add(conversion, type, CHANNEL_MEAN, ENCODING_LINEAR);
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
    const bool has_base = !rgb_is_black(colour_get(conversion, AI_MATKEY_BASE_COLOR, 0));
    Rgb colour =
        rgb_saturate(has_base ? colour_get(conversion, AI_MATKEY_BASE_COLOR, 0)
                              : colour_get(conversion, AI_MATKEY_COLOR_DIFFUSE, CLAY_REFLECTANCE));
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
    const float exponent = number_get(conversion, AI_MATKEY_SHININESS, 0);
    const float roughness = number_get(conversion, AI_MATKEY_ROUGHNESS_FACTOR, ABSENT);
    const float fallback =
        is_made_up(conversion) ? CLAY_ROUGHNESS : roughness_from_exponent(exponent);
    inputs->roughness = share_input(conversion, roughness >= 0 ? roughness : fallback,
                                    aiTextureType_DIFFUSE_ROUGHNESS);
    inputs->metallic = share_input(conversion, number_get(conversion, AI_MATKEY_METALLIC_FACTOR, 0),
                                   aiTextureType_METALNESS);
    /* Exporters write 0.5 for the usual 4% of a plastic. */
    const float specular = 2.0f * rgb_largest(colour_get(conversion, AI_MATKEY_COLOR_SPECULAR, 0));
    const bool is_physical = roughness >= 0 || inputs->roughness.texture != NO_INDEX;
    inputs->specular = share_input(
        conversion, (is_physical && specular == 0) || is_made_up(conversion) ? 1 : specular,
        aiTextureType_SPECULAR);
    const float ior = number_get(conversion, AI_MATKEY_REFRACTI, 1);
    inputs->ior = ior > 1.0f ? ior : inputs->ior;
}

static void layers_convert(Conversion *conversion) {
    PrincipledInputs *inputs = &conversion->material.principled;
    inputs->clearcoat =
        input_float(saturate_float(number_get(conversion, AI_MATKEY_CLEARCOAT_FACTOR, 0)));
    inputs->clearcoat_roughness = input_float(
        saturate_float(number_get(conversion, AI_MATKEY_CLEARCOAT_ROUGHNESS_FACTOR, 0)));
    /* MTL's Ps is one number, which Assimp stores as red. */
    const float sheen = rgb_largest(colour_get(conversion, AI_MATKEY_SHEEN_COLOR_FACTOR, 0));
    inputs->sheen_colour = share_input(conversion, sheen, aiTextureType_SHEEN);
    inputs->sheen_roughness = input_float(SHEEN_ROUGHNESS);
}

/* Files disagree on whether Tf is what passes or what is stopped, so only its hue is used. */
static void glass_make(Conversion *conversion, bool solid) {
    Material *material = &conversion->material;
    const Rgb filter = colour_get(conversion, AI_MATKEY_COLOR_TRANSPARENT, 1);
    material->colour =
        input_rgb(rgb_is_black(filter) ? rgb_grey(1) : rgb_scale(filter, 1 / rgb_largest(filter)));
    material->principled.transmission = material->principled.specular = input_float(1.0f);
    material->principled.solid = solid;
}

/* Some exporters write `illum 4` for everything, so that alone makes no glass. */
static void transparency_convert(Conversion *conversion) {
    Material *material = &conversion->material;
    const float illum = number_get(conversion, AI_MATKEY_OBJ_ILLUM, 0);
    const float opacity = saturate_float(number_get(conversion, AI_MATKEY_OPACITY, 1));
    const Rgb specular = rgb_saturate(colour_get(conversion, AI_MATKEY_COLOR_SPECULAR, 0));
    const uint32_t cutout =
        texture_add(conversion, aiTextureType_OPACITY, CHANNEL_ALPHA, ENCODING_LINEAR);
    const bool refracts = illum == ILLUM_REFRACTION || illum == ILLUM_FRESNEL_REFRACTION;
    const bool is_pane = (illum == ILLUM_GLASS || illum == ILLUM_UNTRACED_GLASS) &&
                         opacity < 1.0f && material->colour.texture == NO_INDEX;
    const bool is_mirror = (illum == ILLUM_MIRROR || illum == ILLUM_FRESNEL_MIRROR) &&
                           rgb_largest(specular) > rgb_largest(material->colour.value);
    if (refracts || is_pane) {
        glass_make(conversion, refracts);
    } else if (is_mirror) {
        material->colour = input_rgb(specular);
        material->principled.metallic = input_float(1.0f);
    }
    if ((refracts || is_pane || is_mirror) &&
        number_get(conversion, AI_MATKEY_ROUGHNESS_FACTOR, ABSENT) < 0) {
        material->principled.roughness.value =
            rgb_grey(material->principled.roughness.texture != NO_INDEX);
    }
    conversion->shape.alpha = cutout != NO_INDEX
                                  ? input_texture(cutout)
                                  : input_float(refracts || is_pane ? 1.0f : opacity);
}

/* Exporters put normal maps under `bump` too. Those are light blue on the whole. */
static bool looks_like_normals(const TextureImage *image) {
    if (image->format != TEXEL_RGBA8 && image->format != TEXEL_RGBA_FLOAT) {
        return false;
    }
    const size_t count = (size_t)image->width * image->height;
    const size_t probes = 1021;
    double sums[3] = {0};
    for (size_t i = 0; i < 3 * probes; i++) {
        const size_t at = 4 * (i / 3 * count / probes) + i % 3;
        sums[i % 3] += image->format == TEXEL_RGBA8 ? (float)((const uint8_t *)image->texels)[at]
                                                    : ((const float *)image->texels)[at];
    }
    return sums[2] > 1.4 * fmax(sums[0], sums[1]);
}

static void relief_convert(Conversion *conversion) {
    Material *material = &conversion->material;
    const Model *model = conversion->model;
    static const enum aiTextureType TYPES[] = {aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA,
                                               aiTextureType_HEIGHT};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        const Picture *picture = picture_of(model, conversion->source, TYPES[i]);
        if (!picture) {
            continue;
        }
        const float strength = number_get(conversion, AI_MATKEY_OBJ_BUMPMULT(TYPES[i], 0), 1);
        if (TYPES[i] != aiTextureType_HEIGHT ||
            looks_like_normals(&model->scene->images.items[picture->image])) {
            material->normal_map = texture_add(conversion, TYPES[i], CHANNEL_RGB, ENCODING_LINEAR);
            material->normal_scale = strength;
        } else {
            material->bump =
                (Input){rgb_grey(strength * BUMP_HEIGHT),
                        texture_add(conversion, TYPES[i], CHANNEL_MEAN, ENCODING_LINEAR)};
        }
        return;
    }
}

static void emission_convert(Conversion *conversion) {
    const Rgb colour = colour_get(conversion, AI_MATKEY_COLOR_EMISSIVE, 0);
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

bool bumps_scale(Model *model) {
    Scene *scene = model->scene;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; scene->shapes.count > 0 && i < scene->materials.count; i++) {
        Input *bump = &scene->materials.items[i].bump;
        if (bump->texture == NO_INDEX) {
            continue;
        }
        if (bounds_is_empty(bounds) && !scene_bounds(scene, &bounds, model->error)) {
            return false;
        }
        bump->value = rgb_scale(bump->value, vec3_length(bounds_size(bounds)));
    }
    return true;
}
