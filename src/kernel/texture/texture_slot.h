/* Texture slots, which are all that a model's material has: one image, mapped by a set of uvs.
 * They give the bits that `texture_evaluate` would, by a shorter way. */
#pragma once

#include "kernel/feature_mask.h"
#include "kernel/texture/texture_image.h"

INLINE bool texture_is_slot(const Texture *node) {
    return node->kind == TEXTURE_IMAGE &&
           (node->mapping == MAPPING_UV || node->mapping == MAPPING_SECOND_UV);
}

/* Whether it has 8 bits, and only the modes that glTF knows. */
INLINE bool lookup_is_plain(const ImageLookup *lookup, const TextureImage *image) {
    return image->format <= TEXEL_RGBA8 && lookup->wrap_s <= WRAP_MIRROR &&
           lookup->wrap_t <= WRAP_MIRROR && lookup->channel <= CHANNEL_ALPHA &&
           lookup->encoding <= ENCODING_SRGB && !lookup->invert;
}

/* The texels on either side of a coordinate, and the share of the second. */
typedef struct TexelPair {
    int first, second;
    float blend;
} TexelPair;

INLINE TexelPair texel_pair(Wrap wrap, bool nearest, float coordinate, int size) {
    const float place =
        fmaf(wrap_coordinate(wrap, coordinate), (float)size, nearest ? 0.0f : -0.5f);
    const float low = floorf(place);
    const int index = (int)low, last = size - 1;
    const int before = wrap == WRAP_REPEAT ? last : 0, after = wrap == WRAP_REPEAT ? 0 : last;
    const TexelPair pair = {index < 0      ? before
                            : index > last ? after
                                           : index,
                            index < -1      ? before
                            : index >= last ? after
                                            : index + 1,
                            nearest ? 0.0f : place - low};
    return pair;
}

typedef struct ByteTaps {
    uint32_t bytes[BILINEAR_TAPS];
    float weights[BILINEAR_TAPS];
} ByteTaps;

INLINE ByteTaps byte_taps(const TextureImage *image, const ImageLookup *lookup, Vec2 st) {
    const TexelPair x = texel_pair(lookup->wrap_s, lookup->nearest, st.x, image->width);
    const TexelPair y = texel_pair(lookup->wrap_t, lookup->nearest, 1.0f - st.y, image->height);
    ByteTaps taps;
    UNROLL
    for (int i = 0; i < BILINEAR_TAPS; i++) {
        const int right = i & 1, down = i >> 1;
        taps.bytes[i] = image_bytes(
            image, image_index(image, right ? x.second : x.first, down ? y.second : y.first));
        taps.weights[i] = (right ? x.blend : 1.0f - x.blend) * (down ? y.blend : 1.0f - y.blend);
    }
    return taps;
}

INLINE float byte_taps_channel(const ByteTaps *taps, const float *tables, const ImageLookup *lookup,
                               Channel channel) {
    const uint32_t decoding =
        (channel == CHANNEL_ALPHA ? ENCODING_LINEAR : lookup->encoding) * BYTE_VALUES;
    const uint32_t shift = 8 * (channel - CHANNEL_RED);
    float sum = 0.0f;
    UNROLL
    for (int i = 0; i < BILINEAR_TAPS; i++) {
        sum = fmaf(byte_decode(tables, decoding, taps->bytes[i], shift), taps->weights[i], sum);
    }
    return sum * lookup->scale;
}

INLINE Rgb plain_lookup(const TextureImage *image, const ImageLookup *lookup, const float *tables,
                        Vec2 st) {
    const ByteTaps taps = byte_taps(image, lookup, st);
    if (lookup->channel != CHANNEL_RGB) {
        return rgb_grey(byte_taps_channel(&taps, tables, lookup, lookup->channel));
    }
    return rgb(byte_taps_channel(&taps, tables, lookup, CHANNEL_RED),
               byte_taps_channel(&taps, tables, lookup, CHANNEL_GREEN),
               byte_taps_channel(&taps, tables, lookup, CHANNEL_BLUE));
}

INLINE Rgb slot_lookup(const ShadingView *view, uint32_t texture, Vec2 uv, Vec2 second_uv,
                       bool known_plain) {
    const Texture node = LOAD(AT(view->textures, texture));
    const TextureImage image = LOAD(AT(view->images, node.lookup.image));
    const Vec2 chosen = node.mapping == MAPPING_UV ? uv : second_uv;
    const Vec3 p = affine_point(&node.to_texture, vec3(chosen.x, chosen.y, 0.0f));
    return known_plain || lookup_is_plain(&node.lookup, &image)
               ? plain_lookup(&image, &node.lookup, view->tables, vec2(p.x, p.y))
               : image_lookup(view, node.lookup, vec2(p.x, p.y));
}

OUTLINE Rgb any_slot_lookup(ShadingView view, uint32_t texture, Vec2 uv, Vec2 second_uv) {
    return slot_lookup(&view, texture, uv, second_uv, false);
}

/* Where the GPU knows that every image is plain, a copy at each use is quicker than a call. */
INLINE Rgb texture_slot_evaluate(Features features, const ShadingView *view, uint32_t texture,
                                 Vec2 uv, Vec2 second_uv) {
    return ON_GPU && !(features & FEATURE_RARE_IMAGES)
               ? slot_lookup(view, texture, uv, second_uv, true)
               : any_slot_lookup(*view, texture, uv, second_uv);
}
