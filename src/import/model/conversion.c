#include "import/model/conversion.h"

float key_number(const Conversion *conversion, const char *key, unsigned type, unsigned index,
                 float fallback) {
    float value = fallback;
    aiGetMaterialFloatArray(conversion->source, key, type, index, &value, NULL);
    return isfinite(value) ? value : fallback;
}

Rgb key_colour(const Conversion *conversion, const char *key, unsigned type, unsigned index,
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

uint32_t key_texture(Conversion *conversion, enum aiTextureType type, Channel channel,
                     Encoding encoding) {
    const Picture *picture = picture_of(conversion->model, conversion->source, type);
    if (!picture) {
        return NO_INDEX;
    }
    const bool is_second = key_number(conversion, AI_MATKEY_UVWSRC(type, 0), 0) == 1;
    const Texture texture = {
        .kind = TEXTURE_IMAGE,
        .mapping = is_second ? MAPPING_SECOND_UV : MAPPING_UV,
        .to_texture = affine_identity(),
        .lookup = {.image = picture->image,
                   .wrap_s = wrap_from(key_number(conversion, AI_MATKEY_MAPPINGMODE_U(type, 0), 0)),
                   .wrap_t = wrap_from(key_number(conversion, AI_MATKEY_MAPPINGMODE_V(type, 0), 0)),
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
