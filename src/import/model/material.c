/* Phong materials, with MTL's physical keys, as the nearest physical ones. */
#include "import/model/model.h"

#define CLAY_ROUGHNESS 0.45f
#define SHEEN_ROUGHNESS 0.5f
#define PANE_MOST_OPACITY 0.5f
#define BUMP_HEIGHT 0.002f         /* Of white over black, as a share of the model's diagonal. */
#define NORMALS_LEAST_BLUENESS 1.4 /* Blue over red or green: 2 for a flat map. */

enum {
    PROBES = 1021 /* Of a bump map. A prime, so that they do not fall in one column. */
};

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
    const ModelMaterial *source;
    Phong phong; /* Finite, with no colour negative. */
    Material material;
    Shape shape;
    bool failed;
} Conversion;

static float finite_or(float value, float fallback) {
    return isfinite(value) ? value : fallback;
}

static Rgb colour_or(Rgb colour, Rgb fallback) {
    return isfinite(colour.r + colour.g + colour.b)
               ? rgb(max_float(colour.r, 0), max_float(colour.g, 0), max_float(colour.b, 0))
               : fallback;
}

static Phong phong_settle(const Phong *given) {
    const Phong usual = phong_default();
    return (Phong){.diffuse = colour_or(given->diffuse, usual.diffuse),
                   .specular = colour_or(given->specular, usual.specular),
                   .emissive = colour_or(given->emissive, usual.emissive),
                   .filter = colour_or(given->filter, usual.filter),
                   .sheen = colour_or(given->sheen, usual.sheen),
                   .exponent = finite_or(given->exponent, usual.exponent),
                   .opacity = saturate_float(finite_or(given->opacity, usual.opacity)),
                   .ior = finite_or(given->ior, usual.ior),
                   .illumination = given->illumination,
                   .roughness = finite_or(given->roughness, usual.roughness),
                   .metallic = finite_or(given->metallic, usual.metallic),
                   .clearcoat = finite_or(given->clearcoat, usual.clearcoat),
                   .clearcoat_roughness =
                       finite_or(given->clearcoat_roughness, usual.clearcoat_roughness)};
}

static const ModelMap *map_of(const Conversion *conversion, MapKind kind) {
    return &conversion->model->maps.items[conversion->source->maps[kind]];
}

/* NULL if the material has none of that kind that could be read. */
static const ModelPicture *picture_of(const Conversion *conversion, MapKind kind) {
    if (conversion->source->maps[kind] == NO_INDEX) {
        return NULL;
    }
    const ModelPicture *picture = &conversion->model->pictures[map_of(conversion, kind)->name];
    return picture->image != NO_INDEX ? picture : NULL;
}

/* NO_INDEX if there is no such picture. The alpha of one that is opaque is its brightness. */
static uint32_t texture_add(Conversion *conversion, MapKind kind, Channel channel,
                            Encoding encoding) {
    const ModelPicture *picture = picture_of(conversion, kind);
    if (!picture) {
        return NO_INDEX;
    }
    const ModelMap *map = map_of(conversion, kind);
    channel = channel != CHANNEL_RGB && map->channel != CHANNEL_RGB ? map->channel : channel;
    const Texture texture = {
        .kind = TEXTURE_IMAGE,
        .mapping = map->uses_second_uvs ? MAPPING_SECOND_UV : MAPPING_UV,
        .to_texture = {{map->scale.x, 0, 0},
                       {0, map->scale.y, 0},
                       {0, 0, 1},
                       {map->offset.x, map->offset.y, 0}},
        .lookup = {.image = picture->image,
                   .wrap_s = map->wrap_s,
                   .wrap_t = map->wrap_t,
                   .channel =
                       channel == CHANNEL_ALPHA && !picture->has_alpha ? CHANNEL_MEAN : channel,
                   .encoding = picture->is_linear ? ENCODING_LINEAR : encoding,
                   .scale = map->gain},
        .a = input_float(0.0f),
        .b = input_float(0.0f),
        .amount = input_float(0.0f),
    };
    Scene *scene = conversion->model->scene;
    conversion->failed |= !array_push(&scene->textures, texture, conversion->model->error);
    return (uint32_t)scene->textures.count - 1;
}

static uint32_t colour_texture_add(Conversion *conversion, MapKind kind, MapKind otherwise) {
    return texture_add(conversion, picture_of(conversion, kind) ? kind : otherwise, CHANNEL_RGB,
                       ENCODING_SRGB);
}

/* A map replaces the number. */
static Input share_input(Conversion *conversion, float value, MapKind kind) {
    const uint32_t texture = texture_add(conversion, kind, CHANNEL_MEAN, ENCODING_LINEAR);
    return texture != NO_INDEX ? input_texture(texture) : input_float(saturate_float(value));
}

static bool is_grey(Rgb colour) {
    return colour.r == colour.g && colour.g == colour.b;
}

static void colour_convert(Conversion *conversion, bool has_vertex_colours) {
    Material *material = &conversion->material;
    Rgb colour = rgb_saturate(conversion->phong.diffuse);
    const uint32_t texture = colour_texture_add(conversion, MAP_BASE_COLOUR, MAP_DIFFUSE);
    if (texture != NO_INDEX) {
        /* Exporters write black or the default where they mean no tint. */
        const bool is_given =
            !rgb_is_black(colour) && !(is_grey(colour) && colour.r == PHONG_DEFAULT_GREY);
        colour = is_given && conversion->source->tints_map ? colour : rgb_grey(1);
    } else if (conversion->source->is_stand_in && is_grey(colour)) {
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
    const Phong *phong = &conversion->phong;
    const bool is_stand_in = conversion->source->is_stand_in;
    PrincipledInputs *inputs = &conversion->material.principled;
    const float fallback = is_stand_in ? CLAY_ROUGHNESS : roughness_from_exponent(phong->exponent);
    inputs->roughness =
        share_input(conversion, phong->roughness >= 0 ? phong->roughness : fallback, MAP_ROUGHNESS);
    inputs->metallic = share_input(conversion, phong->metallic, MAP_METAL);
    /* Exporters write 0.5 for the usual 4% of a plastic. */
    const float specular = 2.0f * rgb_largest(phong->specular);
    const bool is_physical = phong->roughness >= 0 || inputs->roughness.texture != NO_INDEX;
    inputs->specular = share_input(
        conversion, (is_physical && specular == 0) || is_stand_in ? 1 : specular, MAP_SPECULAR);
    inputs->ior = phong->ior > 1.0f ? phong->ior : inputs->ior;
}

static void layers_convert(Conversion *conversion) {
    const Phong *phong = &conversion->phong;
    PrincipledInputs *inputs = &conversion->material.principled;
    inputs->clearcoat = input_float(saturate_float(phong->clearcoat));
    inputs->clearcoat_roughness = input_float(saturate_float(phong->clearcoat_roughness));
    inputs->sheen_colour = share_input(conversion, rgb_largest(phong->sheen), MAP_SHEEN);
    inputs->sheen_roughness = input_float(SHEEN_ROUGHNESS);
}

static bool refracts(const Phong *phong) {
    return phong->illumination == ILLUM_REFRACTION ||
           phong->illumination == ILLUM_FRESNEL_REFRACTION;
}

/* Some exporters write `illum 4` for everything, so that alone makes no glass. */
static bool is_pane(const Phong *phong, bool has_colour_map) {
    const bool only_refracts = rgb_is_black(phong->diffuse) && phong->ior > 1;
    return (phong->illumination == ILLUM_GLASS || phong->illumination == ILLUM_UNTRACED_GLASS) &&
           !has_colour_map && (phong->opacity <= PANE_MOST_OPACITY || only_refracts);
}

bool material_is_glass(const ModelMaterial *material) {
    return refracts(&material->phong) ||
           is_pane(&material->phong, material->maps[MAP_DIFFUSE] != NO_INDEX);
}

/* In MTL the exponent shapes only the highlight, and traced rays are sharp. */
static void surface_polish(Conversion *conversion) {
    Input *roughness = &conversion->material.principled.roughness;
    if (roughness->texture == NO_INDEX && conversion->phong.roughness < 0) {
        *roughness = input_float(0.0f);
    }
}

static Rgb hue_of(Rgb colour) {
    return isnormal(rgb_largest(colour)) ? rgb_scale(colour, 1.0f / rgb_largest(colour))
                                         : rgb_grey(1.0f);
}

/* Files disagree on whether Tf is what passes or what is stopped, so only hues are used. */
static void glass_make(Conversion *conversion) {
    Material *material = &conversion->material;
    const Rgb filter = conversion->phong.filter;
    material->colour.value = hue_of(is_grey(filter) ? material->colour.value : filter);
    material->principled.transmission = material->principled.specular = input_float(1.0f);
    material->principled.solid = refracts(&conversion->phong);
    surface_polish(conversion);
}

/* Exporters name the colour map for its alpha, whether or not it has any. */
static bool has_opacity_map(const Conversion *conversion) {
    const ModelPicture *opacity = picture_of(conversion, MAP_OPACITY);
    const ModelPicture *colour = picture_of(conversion, MAP_DIFFUSE);
    return opacity && (opacity->has_alpha || !colour || colour->image != opacity->image ||
                       map_of(conversion, MAP_OPACITY)->channel != CHANNEL_RGB);
}

/* Opacity, glass and mirrors. It may replace the colour and the roughness. */
static void transparency_convert(Conversion *conversion) {
    const Phong *phong = &conversion->phong;
    Material *material = &conversion->material;
    const Rgb specular = rgb_saturate(phong->specular);
    const bool reflects =
        phong->illumination == ILLUM_MIRROR || phong->illumination == ILLUM_FRESNEL_MIRROR;
    conversion->shape.alpha = input_float(phong->opacity);
    if (refracts(phong) || is_pane(phong, material->colour.texture != NO_INDEX)) {
        glass_make(conversion);
        conversion->shape.alpha = input_float(1.0f);
    } else if (reflects && rgb_largest(specular) > rgb_largest(material->colour.value)) {
        material->colour = input_rgb(specular);
        material->principled.metallic = input_float(1.0f);
        surface_polish(conversion);
    }
    if (has_opacity_map(conversion)) {
        conversion->shape.alpha =
            input_texture(texture_add(conversion, MAP_OPACITY, CHANNEL_ALPHA, ENCODING_LINEAR));
    } else if (picture_of(conversion, MAP_OPACITY) && phong->opacity == 0) {
        conversion->shape.alpha = input_float(1.0f); /* The map was meant to replace it. */
    }
}

/* Exporters put normal maps under `bump` too. Those are light blue on the whole. */
static bool looks_like_normals(const TextureImage *image) {
    if (image->format != TEXEL_RGBA8 && image->format != TEXEL_RGBA_FLOAT) {
        return false;
    }
    const size_t count = (size_t)image->width * image->height;
    double sums[3] = {0};
    for (size_t i = 0; i < 3 * (size_t)PROBES; i++) {
        const size_t at = 4 * (i / 3 * count / PROBES) + i % 3;
        sums[i % 3] += image->format == TEXEL_RGBA8 ? (float)((const uint8_t *)image->texels)[at]
                                                    : ((const float *)image->texels)[at];
    }
    return sums[2] > NORMALS_LEAST_BLUENESS * fmax(sums[0], sums[1]);
}

static void relief_convert(Conversion *conversion) {
    static const MapKind KINDS[] = {MAP_NORMALS, MAP_CAMERA_NORMALS, MAP_HEIGHT};
    Material *material = &conversion->material;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        const ModelPicture *picture = picture_of(conversion, KINDS[i]);
        if (!picture) {
            continue;
        }
        const float strength = map_of(conversion, KINDS[i])->strength;
        if (KINDS[i] != MAP_HEIGHT ||
            looks_like_normals(&conversion->model->scene->images.items[picture->image])) {
            material->normal_map = texture_add(conversion, KINDS[i], CHANNEL_RGB, ENCODING_LINEAR);
            material->normal_scale = strength;
        } else {
            material->bump =
                (Input){rgb_grey(strength * BUMP_HEIGHT),
                        texture_add(conversion, KINDS[i], CHANNEL_MEAN, ENCODING_LINEAR)};
        }
        return;
    }
}

static void emission_convert(Conversion *conversion) {
    const Rgb colour = conversion->phong.emissive;
    const uint32_t texture = colour_texture_add(conversion, MAP_EMISSION_COLOUR, MAP_EMISSIVE);
    const Input radiance = {texture != NO_INDEX && rgb_is_black(colour) ? rgb_grey(1) : colour,
                            texture};
    conversion->shape.emission = (Emission){.radiance = radiance};
}

static bool is_matte(const PrincipledInputs *inputs) {
    return inputs->specular.value.r == 0 && inputs->metallic.value.r == 0 &&
           inputs->clearcoat.value.r == 0 && inputs->sheen_colour.value.r == 0;
}

static bool look_add(Model *model, const ModelMaterial *source, bool has_vertex_colours) {
    Scene *scene = model->scene;
    Conversion conversion = {.model = model,
                             .source = source,
                             .phong = phong_settle(&source->phong),
                             .material = material_default(MATERIAL_PRINCIPLED),
                             .shape = shape_default()};
    colour_convert(&conversion, has_vertex_colours);
    gloss_convert(&conversion);
    layers_convert(&conversion);
    transparency_convert(&conversion);
    relief_convert(&conversion);
    emission_convert(&conversion);
    if (is_matte(&conversion.material.principled)) {
        conversion.material.kind = MATERIAL_DIFFUSE;
    }
    const char *name =
        source->name != NO_INDEX ? model->material_names.names.items[source->name] : "";
    conversion.shape.material = (uint32_t)scene->materials.count;
    return !conversion.failed && array_push(&scene->materials, conversion.material, model->error) &&
           array_push(&model->looks, conversion.shape, model->error) &&
           scene_name_material(scene, conversion.shape.material, *name ? name : "default",
                               model->error);
}

const Shape *material_look(Model *model, const ModelMesh *mesh) {
    ModelMaterial *material = &model->materials.items[mesh->material];
    const bool has_vertex_colours = mesh->vertices.colours != NULL;
    uint32_t *look = &material->looks[has_vertex_colours];
    if (*look == NO_INDEX) {
        if (!look_add(model, material, has_vertex_colours)) {
            return NULL;
        }
        *look = (uint32_t)model->looks.count - 1;
    }
    return &model->looks.items[*look];
}

bool bumps_scale(Model *model) {
    Scene *scene = model->scene;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < scene->materials.count; i++) {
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
