/* Image look-ups. Texels are decoded and then filtered, as in pbrt. Only bumps have MIP maps:
 * the samples of a pixel average all else over its footprint. */
#pragma once

#include "kernel/shading_view.h"

typedef struct Texel {
    alignas(16) Rgb colour;
    float alpha;
} Texel;

/* A texel and its share of a look-up. */
typedef struct Tap {
    uint32_t index;
    float weight;
} Tap;

enum {
    BILINEAR_TAPS = 4
};

INLINE uint32_t image_index(const TextureImage *image, int x, int y) {
    CHECK_INDEX(image->texels, image->width, x);
    CHECK_INDEX(image->texels, image->height, y);
    return (uint32_t)y * image->width + (uint32_t)x;
}

/* Which of `count` equal cells holds a position from 0 to 1. */
INLINE int cell_at(float position, uint32_t count) {
    return clamp_int((int)(position * (float)count), 0, (int)count - 1);
}

/* Of a TEXEL_RGBA_FLOAT image. */
INLINE Rgb image_texel(const TextureImage *image, int x, int y) {
    const Texel texel = ((const Texel *)image->texels)[image_index(image, x, y)];
    return texel.colour;
}

/* A texel of an 8-bit image as RGBA, with red in the low byte. */
INLINE uint32_t image_bytes(const TextureImage *image, uint32_t index) {
    if (image->format == TEXEL_GREY8) {
        return LOAD_NUMBER(((const uint8_t *)image->texels)[index]) * 0x010101U + 0xff000000U;
    }
    return LOAD_NUMBER(((const uint32_t *)image->texels)[index]);
}

/* `decoding` is an offset into the tables. Adding it in 32 bits halves the address arithmetic. */
INLINE float byte_decode(const float *tables, uint32_t decoding, uint32_t bytes, uint32_t shift) {
    CHECK_INDEX(tables, DECODING_FLOATS, decoding);
    return LOAD_NUMBER(tables[decoding | (bytes >> shift & 0xff)]);
}

INLINE Rgb bytes_decode(const float *tables, uint32_t decoding, uint32_t bytes) {
    return rgb(byte_decode(tables, decoding, bytes, 0), byte_decode(tables, decoding, bytes, 8),
               byte_decode(tables, decoding, bytes, 16));
}

INLINE float encoded_to_linear(Encoding encoding, float gamma, float value) {
    if (encoding == ENCODING_LINEAR) {
        return value;
    }
    if (encoding == ENCODING_GAMMA) {
        return value > 0.0f ? powf(value, gamma) : 0.0f;
    }
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

INLINE void decodings_fill(float tables[DECODING_FLOATS]) {
    for (int i = 0; i < BYTE_VALUES; i++) {
        const float value = (float)i / (BYTE_VALUES - 1);
        tables[ENCODING_LINEAR * BYTE_VALUES + i] = value;
        tables[ENCODING_SRGB * BYTE_VALUES + i] = encoded_to_linear(ENCODING_SRGB, 0.0f, value);
    }
}

INLINE Texel texel_make(Rgb colour, float alpha) {
    const Texel texel = {colour, alpha};
    return texel;
}

/* The texel with its colour still encoded. */
INLINE Texel image_stored(const TextureImage *image, const float *tables, uint32_t index) {
    if (image->format == TEXEL_RGBA_FLOAT) {
        return ((const Texel *)image->texels)[index];
    }
    if (image->format == TEXEL_GREY_FLOAT) {
        return texel_make(rgb_grey(((const float *)image->texels)[index]), 1.0f);
    }
    const uint32_t bytes = image_bytes(image, index);
    return texel_make(bytes_decode(tables, 0, bytes), tables[bytes >> 24]);
}

INLINE Rgb image_linear(const TextureImage *image, const ImageLookup *lookup, const float *tables,
                        uint32_t index) {
    const Texel texel = image_stored(image, tables, index);
    if (lookup->channel == CHANNEL_ALPHA) {
        return rgb_grey(texel.alpha);
    }
    return rgb(encoded_to_linear(lookup->encoding, lookup->gamma, texel.colour.r),
               encoded_to_linear(lookup->encoding, lookup->gamma, texel.colour.g),
               encoded_to_linear(lookup->encoding, lookup->gamma, texel.colour.b));
}

/* The same for 8 bits that the tables can decode. It has no branch, so several loads overlap. */
INLINE Rgb image_tabled(const TextureImage *image, const ImageLookup *lookup, const float *tables,
                        uint32_t index) {
    const uint32_t bytes = image_bytes(image, index);
    const bool alpha = lookup->channel == CHANNEL_ALPHA;
    return bytes_decode(tables, (alpha ? ENCODING_LINEAR : lookup->encoding) * BYTE_VALUES,
                        alpha ? (bytes >> 24) * 0x010101U : bytes);
}

/* In [0, 1), whatever `x` is. */
INLINE float fraction_of(float x) {
    return clamp_float(x - floorf(x), 0.0f, ONE_BELOW);
}

/* Brings a coordinate so near to the image that `wrap_index` needs no division. */
INLINE float wrap_coordinate(Wrap wrap, float x) {
    if (wrap == WRAP_REPEAT) {
        return fraction_of(x);
    }
    if (wrap == WRAP_MIRROR) {
        return 1.0f - fabsf(fmaf(2.0f, fraction_of(0.5f * x), -1.0f));
    }
    return clamp_float(x, -1.0f, 2.0f);
}

/* Negative for a black texel. */
INLINE int wrap_index(Wrap wrap, int index, int size) {
    if (index >= 0 && index < size) {
        return index;
    }
    switch (wrap) {
    case WRAP_REPEAT:
        return index < 0 ? size - 1 : 0;
    case WRAP_BLACK:
        return -1;
    case WRAP_OCTAHEDRAL:
        return clamp_int(index < 0 ? -1 - index : 2 * size - 1 - index, 0, size - 1);
    default:
        return clamp_int(index, 0, size - 1);
    }
}

INLINE Tap image_tap(const TextureImage *image, const ImageLookup *lookup, int x, int y,
                     float weight) {
    int column = wrap_index(lookup->wrap_s, x, image->width);
    int row = wrap_index(lookup->wrap_t, y, image->height);
    const bool black = column < 0 || row < 0;
    if (lookup->wrap_s == WRAP_OCTAHEDRAL) { /* Each edge is folded about its middle. */
        const bool past_side = column != x, past_end = row != y;
        column = past_end ? image->width - 1 - column : column;
        row = past_side ? image->height - 1 - row : row;
    }
    const Tap tap = {black ? 0 : image_index(image, column, row), black ? 0.0f : weight};
    return tap;
}

INLINE Rgb channel_select(Channel channel, Rgb c) {
    switch (channel) {
    case CHANNEL_RED:
        return rgb_grey(c.r);
    case CHANNEL_GREEN:
        return rgb_grey(c.g);
    case CHANNEL_BLUE:
        return rgb_grey(c.b);
    case CHANNEL_MEAN:
        return rgb_grey(rgb_mean(c));
    default:
        return c;
    }
}

INLINE Rgb image_sum(const TextureImage *image, const ImageLookup *lookup, const float *tables,
                     const Tap taps[BILINEAR_TAPS]) {
    const bool has_bytes = image->format == TEXEL_GREY8 || image->format == TEXEL_RGBA8;
    Rgb sum = rgb_grey(0.0f);
    if (has_bytes && lookup->encoding != ENCODING_GAMMA) {
        UNROLL
        for (int i = 0; i < BILINEAR_TAPS; i++) {
            sum = rgb_madd(image_tabled(image, lookup, tables, taps[i].index), taps[i].weight, sum);
        }
        return sum;
    }
    UNROLL
    for (int i = 0; i < BILINEAR_TAPS; i++) {
        sum = rgb_madd(image_linear(image, lookup, tables, taps[i].index), taps[i].weight, sum);
    }
    return sum;
}

INLINE Rgb image_filtered(const TextureImage *image, const ImageLookup *lookup, const float *tables,
                          Vec2 st) {
    const float centre = lookup->nearest ? 0.0f : -0.5f;
    const float x = fmaf(wrap_coordinate(lookup->wrap_s, st.x), image->width, centre);
    const float y = fmaf(wrap_coordinate(lookup->wrap_t, 1.0f - st.y), image->height, centre);
    const float left = floorf(x), top = floorf(y);
    const Vec2 blend = lookup->nearest ? vec2(0.0f, 0.0f) : vec2(x - left, y - top);
    Tap taps[BILINEAR_TAPS];
    UNROLL
    for (int i = 0; i < BILINEAR_TAPS; i++) {
        const int right = i & 1, down = i >> 1;
        const float weight = (right ? blend.x : 1.0f - blend.x) * (down ? blend.y : 1.0f - blend.y);
        taps[i] = image_tap(image, lookup, (int)left + right, (int)top + down, weight);
    }
    return image_sum(image, lookup, tables, taps);
}

INLINE Rgb image_lookup(const ShadingView *view, ImageLookup lookup, Vec2 st) {
    const TextureImage image = AT(view->images, lookup.image);
    const Rgb filtered = image_filtered(&image, &lookup, view->tables, st);
    const Rgb c = rgb_scale(channel_select(lookup.channel, filtered), lookup.scale);
    if (!lookup.invert) {
        return c;
    }
    return rgb(max_float(1.0f - c.r, 0.0f), max_float(1.0f - c.g, 0.0f),
               max_float(1.0f - c.b, 0.0f));
}

/* How often it can be halved. */
INLINE int image_level_count(const TextureImage *image) {
    const uint32_t side = image->width > image->height ? image->width : image->height;
    return side > 1 ? (int)bits_highest(side - 1) + 1 : 0;
}

/* As in pbrt, the coarsest whose texels are no wider than two `steps`, which are in the image's
 * widths and heights. 0 is the image itself. */
INLINE int image_level_for(const TextureImage *image, Vec2 step_x, Vec2 step_y) {
    const float longest = max_float(max_float(fabsf(step_x.x), fabsf(step_x.y)),
                                    max_float(fabsf(step_y.x), fabsf(step_y.y)));
    const int exponent = (int)(float_bits(2.0f * longest) >> 23) - 127;
    const int count = image_level_count(image);
    return clamp_int(count + exponent, 0, count);
}

/* The same look-up in one of the image's levels. */
INLINE ImageLookup lookup_of_level(ImageLookup lookup, uint32_t image) {
    lookup.image = image;
    lookup.channel = CHANNEL_RED;
    lookup.encoding = ENCODING_LINEAR;
    return lookup;
}
