/* Textures as the scene stores them: nodes that refer to earlier nodes, and to images. */
#pragma once

#include "math/affine.h"
#include "math/rgb.h"

/* A parameter: `value`, times the texture unless that is NO_INDEX. A scalar uses `value.r`. */
typedef struct Input {
    alignas(16) Rgb value;
    uint32_t texture;
} Input;

typedef enum TexelFormat {
    TEXEL_GREY8,
    TEXEL_RGBA8,
    TEXEL_GREY_FLOAT,
    TEXEL_RGBA_FLOAT,
} TexelFormat;

/* Texels as the file holds them, top row first. One file serves every encoding. */
typedef struct TextureImage {
    alignas(16) const void *texels;
    uint16_t width, height;
    TexelFormat format;
} TextureImage;

typedef enum TextureKind {
    TEXTURE_CONSTANT, /* a */
    TEXTURE_IMAGE,
    TEXTURE_SCALE,         /* a * b */
    TEXTURE_MIX,           /* a to b by `amount` */
    TEXTURE_DIRECTION_MIX, /* b to a by |normal . direction| */
    TEXTURE_CHECKERBOARD,  /* a on even squares, b on odd */
    TEXTURE_RAMP,          /* direction . (s, t, 0) */
    TEXTURE_CHECKERBOARD_3D,

    /* These need FEATURE_PROCEDURALS. All but the first are solid. */
    TEXTURE_DOTS, /* b in the dots, a round them */
    TEXTURE_FBM,
    TEXTURE_WRINKLED,
    TEXTURE_WINDY,
    TEXTURE_MARBLE,
} TextureKind;

typedef enum MappingKind {
    MAPPING_UV, /* (s, t) is the x and y of `to_texture` applied to (u, v, 0). */
    MAPPING_SECOND_UV,
    MAPPING_PLANAR,    /* The same, applied to the point in the world. */
    MAPPING_SPHERICAL, /* Angles of that point, as in pbrt. */
    MAPPING_CYLINDRICAL,

    /* Only for the beam of a light, whose direction `to_texture` is applied to. */
    MAPPING_EQUAL_AREA,
    MAPPING_PERSPECTIVE, /* x / z and y / z, from the top left. */
} MappingKind;

typedef enum Wrap {
    WRAP_REPEAT,
    WRAP_CLAMP,
    WRAP_MIRROR,
    WRAP_BLACK,
    WRAP_OCTAHEDRAL,
} Wrap;

typedef enum Channel {
    CHANNEL_RGB,
    CHANNEL_RED,
    CHANNEL_GREEN,
    CHANNEL_BLUE,
    CHANNEL_ALPHA,
    CHANNEL_MEAN, /* Of red, green and blue. */
} Channel;

/* How stored values become linear. Alpha always is. */
typedef enum Encoding {
    ENCODING_LINEAR,
    ENCODING_SRGB,
    ENCODING_GAMMA,
} Encoding;

/* t = 0 is the bottom row of the image, as in pbrt. */
typedef struct ImageLookup {
    uint32_t image;
    Wrap wrap_s, wrap_t;
    Channel channel;
    Encoding encoding;
    float gamma;
    float scale;
    bool invert; /* max(0, 1 - value), after `scale`. */
    bool nearest;
    /* For a bump, the first of the images that halve this one down to a texel; else 0. They hold
     * the channel, decoded, as TEXEL_GREY_FLOAT, and their sides are powers of two. */
    uint32_t first_level;
} ImageLookup;

enum {
    TEXTURE_MAX_NESTING = 16
};

typedef struct NoiseSum {
    int octaves;
    float roughness;
    float variation; /* How far it bends the veins of marble. */
} NoiseSum;

typedef struct Texture {
    TextureKind kind;
    MappingKind mapping;
    Affine to_texture;
    ImageLookup lookup;
    Input a, b, amount;
    union {
        Vec3 direction;
        NoiseSum noise;
    };
} Texture;

/* An image node of the commonest kind, flattened into the material that uses it: 8 bits, linear or
 * sRGB, mapped by uv, repeating and bilinear. */
typedef struct DirectImage {
    alignas(16) Vec2 per_u; /* Where u and v go, in image widths right and heights down. */
    Vec2 per_v, origin;
    uint32_t image;
    uint32_t decoding; /* An offset into the tables. */
} DirectImage;

/* The tables start with the linear value of each byte, for ENCODING_LINEAR and ENCODING_SRGB. */
enum {
    BYTE_VALUES = 256,
    DECODING_FLOATS = 2 * BYTE_VALUES,
};

INLINE Input input_rgb(Rgb value) {
    const Input input = {value, NO_INDEX};
    return input;
}

INLINE Input input_float(float value) {
    return input_rgb(rgb_grey(value));
}

INLINE Input input_texture(uint32_t texture) {
    const Input input = {{1.0f, 1.0f, 1.0f}, texture};
    return input;
}
