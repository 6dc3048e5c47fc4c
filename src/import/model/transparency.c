/* Opacity, and the glass and mirrors that MTL asks for by its illumination model. */
#include "base/path.h"
#include "import/model/conversion.h"

#define PANE_MOST_OPACITY 0.5f

/* MTL's `illum` values that ask for traced rays. */
enum {
    ILLUM_MIRROR = 3,
    ILLUM_GLASS = 4,
    ILLUM_FRESNEL_MIRROR = 5,
    ILLUM_REFRACTION = 6,
    ILLUM_FRESNEL_REFRACTION = 7,
    ILLUM_UNTRACED_GLASS = 9,
};

/* Some exporters write `illum 4` for everything, so that alone makes no glass. */
static bool is_pane(const Conversion *conversion, float illum, float opacity) {
    const Input *colour = &conversion->material.colour;
    const bool only_refracts =
        rgb_is_black(colour->value) && key_number(conversion, AI_MATKEY_REFRACTI, 1) > 1;
    return (illum == ILLUM_GLASS || illum == ILLUM_UNTRACED_GLASS) && colour->texture == NO_INDEX &&
           (opacity <= PANE_MOST_OPACITY || only_refracts);
}

/* In MTL the exponent shapes only the highlight, and traced rays are sharp. */
static void surface_polish(Conversion *conversion) {
    Input *roughness = &conversion->material.principled.roughness;
    if (roughness->texture == NO_INDEX &&
        key_number(conversion, AI_MATKEY_ROUGHNESS_FACTOR, ABSENT) < 0) {
        *roughness = input_float(0.0f);
    }
}

static Rgb hue_of(Rgb colour) {
    return isnormal(rgb_largest(colour)) ? rgb_scale(colour, 1.0f / rgb_largest(colour))
                                         : rgb_grey(1.0f);
}

/* Files disagree on whether Tf is what passes or what is stopped, so only hues are used. */
static void glass_make(Conversion *conversion, bool solid) {
    Material *material = &conversion->material;
    const Rgb filter = key_colour(conversion, AI_MATKEY_COLOR_TRANSPARENT, 1);
    const bool is_neutral = filter.r == filter.g && filter.g == filter.b;
    material->colour.value = hue_of(is_neutral ? material->colour.value : filter);
    material->principled.transmission = material->principled.specular = input_float(1.0f);
    material->principled.solid = solid;
    surface_polish(conversion);
}

/* Collada's exporters disagree on whether 0 is clear or opaque, and nobody models the invisible. */
static float opacity_of(const Conversion *conversion) {
    const float opacity = saturate_float(key_number(conversion, AI_MATKEY_OPACITY, 1));
    return opacity > 0.0f || path_has_suffix(conversion->model->path, ".obj") ? opacity : 1.0f;
}

void transparency_convert(Conversion *conversion) {
    Material *material = &conversion->material;
    const float illum = key_number(conversion, AI_MATKEY_OBJ_ILLUM, 0);
    const Rgb specular = rgb_saturate(key_colour(conversion, AI_MATKEY_COLOR_SPECULAR, 0));
    const bool refracts = illum == ILLUM_REFRACTION || illum == ILLUM_FRESNEL_REFRACTION;
    const bool reflects = illum == ILLUM_MIRROR || illum == ILLUM_FRESNEL_MIRROR;
    float opacity = opacity_of(conversion);
    if (refracts || is_pane(conversion, illum, opacity)) {
        glass_make(conversion, refracts);
        opacity = 1.0f;
    } else if (reflects && rgb_largest(specular) > rgb_largest(material->colour.value)) {
        material->colour = input_rgb(specular);
        material->principled.metallic = input_float(1.0f);
        surface_polish(conversion);
    }
    const uint32_t cutout =
        key_texture(conversion, aiTextureType_OPACITY, CHANNEL_ALPHA, ENCODING_LINEAR);
    conversion->shape.alpha = cutout != NO_INDEX ? input_texture(cutout) : input_float(opacity);
}
