/* A textureInfo with its sampler and KHR_texture_transform. */
#include "import/gltf/surface.h"

enum {
    GL_NEAREST = 9728,
    GL_REPEAT = 10497,
    GL_CLAMP_TO_EDGE = 33071,
    GL_MIRRORED_REPEAT = 33648,
};

static Wrap sampler_wrap(Item sampler, const char *key) {
    switch (item_whole(sampler, key, GL_REPEAT)) {
    case GL_REPEAT:
        return WRAP_REPEAT;
    case GL_CLAMP_TO_EDGE:
        return WRAP_CLAMP;
    case GL_MIRRORED_REPEAT:
        return WRAP_MIRROR;
    default:
        item_report(sampler, "\"%s\" is no wrap mode", key);
        return WRAP_REPEAT;
    }
}

/* glTF's transform works on v that runs down, and both the mesh's v and the image's t run up. */
static Affine texture_transform(Item transform) {
    double offset[2] = {0, 0};
    double scale[2] = {1, 1};
    item_numbers(transform, "offset", offset, 2);
    item_numbers(transform, "scale", scale, 2);
    const double degrees = item_number(transform, "rotation", 0.0f) * 180.0 / M_PI;
    const Matrix flip = {{{1, 0, 0, 0}, {0, -1, 0, 1}, {0, 0, 1, 0}}};
    const Matrix steps[] = {flip, matrix_scaling(scale[0], scale[1], 1),
                            matrix_rotation(-degrees, 0, 0, 1),
                            matrix_translation(offset[0], offset[1], 0), flip};
    Matrix whole = matrix_identity();
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        whole = matrix_multiply(steps[i], whole);
    }
    return matrix_to_affine(whole);
}

static MappingKind uv_set_claim(Item info, uint64_t number, UvSets *sets) {
    int slot = 0;
    while (slot < sets->count && sets->numbers[slot] != number) {
        slot++;
    }
    if (slot == COUNT_OF(sets->numbers)) {
        (void)item_warn(info,
                        "a material reads over two UV sets; the first stands in for the rest");
        return MAPPING_UV;
    }
    if (slot == sets->count) {
        sets->numbers[sets->count++] = number;
    }
    return slot == 0 ? MAPPING_UV : MAPPING_SECOND_UV;
}

uint32_t texture_add(Item info, Channel channel, Encoding encoding, UvSets *uv_sets) {
    if (!info.json || !item_require(info, "index")) {
        return NO_INDEX;
    }
    const Item source = item_follow(info, "index", "textures");
    const Item webp = item_compression(source, "EXT_texture_webp");
    const Item image = item_follow(item_has(webp, "source") ? webp : source, "source", "images");
    if (!image.json) {
        (void)item_warn(info, "a texture with no PNG, JPEG or WebP image is left out");
        return NO_INDEX;
    }
    const Item sampler = item_follow(source, "sampler", "samplers");
    const Item transform = item_extension(info, "KHR_texture_transform");
    const uint64_t set = item_whole(transform, "texCoord", item_whole(info, "texCoord", 0));
    const Texture texture = {
        .kind = TEXTURE_IMAGE,
        .mapping = uv_set_claim(info, set, uv_sets),
        .to_texture = texture_transform(transform),
        .lookup = {.image = image_enlist(image),
                   .wrap_s = sampler_wrap(sampler, "wrapS"),
                   .wrap_t = sampler_wrap(sampler, "wrapT"),
                   .channel = channel,
                   .encoding = encoding,
                   .scale = 1.0f,
                   .nearest = item_whole(sampler, "magFilter", 0) == GL_NEAREST},
        .a = input_float(0.0f),
        .b = input_float(0.0f),
        .amount = input_float(0.0f),
    };
    Scene *scene = info.reader->scene;
    return reader_push(info.reader, &scene->textures, texture) ? (uint32_t)scene->textures.count - 1
                                                               : NO_INDEX;
}
