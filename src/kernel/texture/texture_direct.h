/* The short way to a colour or a bump: four texels of a DirectImage, with no branch on modes. */
#pragma once

#include "kernel/texture/texture_image.h"

/* The texels around a point, and where the point lies between them. */
typedef struct TexelQuad {
    uint32_t top_left, top_right, bottom_left, bottom_right;
    Vec2 blend;
} TexelQuad;

INLINE Vec2 direct_image_step(DirectImage direct, Vec2 duv) {
    return vec2(fmaf(direct.per_u.x, duv.x, direct.per_v.x * duv.y),
                fmaf(direct.per_u.y, duv.x, direct.per_v.y * duv.y));
}

INLINE TexelQuad direct_image_quad(const TextureImage *image, DirectImage direct, Vec2 uv) {
    const float s = fmaf(direct.per_u.x, uv.x, fmaf(direct.per_v.x, uv.y, direct.origin.x));
    const float t = fmaf(direct.per_u.y, uv.x, fmaf(direct.per_v.y, uv.y, direct.origin.y));
    const int width = image->width, height = image->height;
    const float x = fmaf(fraction_of(s), (float)width, 0.5f);
    const float y = fmaf(fraction_of(t), (float)height, 0.5f);
    const int column = (int)x, row = (int)y;
    const int left = (column ? column : width) - 1, right = column < width ? column : 0;
    const int top = (row ? row : height) - 1, bottom = row < height ? row : 0;
    const TexelQuad quad = {image_index(image, left, top), image_index(image, right, top),
                            image_index(image, left, bottom), image_index(image, right, bottom),
                            vec2(x - (float)column, y - (float)row)};
    return quad;
}

typedef struct QuadColours {
    Rgb top_left, top_right, bottom_left, bottom_right;
} QuadColours;

INLINE QuadColours quad_colours(const TextureImage *image, const float *tables, uint32_t decoding,
                                TexelQuad quad) {
    const uint32_t top_left = image_bytes(image, quad.top_left);
    const uint32_t top_right = image_bytes(image, quad.top_right);
    const uint32_t bottom_left = image_bytes(image, quad.bottom_left);
    const uint32_t bottom_right = image_bytes(image, quad.bottom_right);
    const QuadColours colours = {
        bytes_decode(tables, decoding, top_left), bytes_decode(tables, decoding, top_right),
        bytes_decode(tables, decoding, bottom_left), bytes_decode(tables, decoding, bottom_right)};
    return colours;
}

INLINE Rgb direct_image_colour(const ShadingView *view, DirectImage direct, Vec2 uv) {
    const TextureImage image = AT(view->images, direct.image);
    const TexelQuad quad = direct_image_quad(&image, direct, uv);
    const QuadColours c = quad_colours(&image, view->tables, direct.decoding, quad);
    return rgb_lerp(rgb_lerp(c.top_left, c.top_right, quad.blend.x),
                    rgb_lerp(c.bottom_left, c.bottom_right, quad.blend.x), quad.blend.y);
}

/* The derivatives of the mean of the channels by u and v, from the same four texels. They are those
 * of the image `level` in its place, unless that is 0. */
INLINE Vec2 direct_image_slope(const ShadingView *view, DirectImage direct, uint32_t level,
                               Vec2 uv) {
    const TextureImage image = AT(view->images, level ? level : direct.image);
    const TexelQuad quad = direct_image_quad(&image, direct, uv);
    float a, b, c, d;
    if (level) {
        const float *heights = (const float *)image.texels;
        a = LOAD_NUMBER(heights[quad.top_left]);
        b = LOAD_NUMBER(heights[quad.top_right]);
        c = LOAD_NUMBER(heights[quad.bottom_left]);
        d = LOAD_NUMBER(heights[quad.bottom_right]);
    } else {
        const QuadColours colours = quad_colours(&image, view->tables, direct.decoding, quad);
        a = rgb_mean(colours.top_left);
        b = rgb_mean(colours.top_right);
        c = rgb_mean(colours.bottom_left);
        d = rgb_mean(colours.bottom_right);
    }
    const float rightward = lerp_float(b - a, d - c, quad.blend.y) * (float)image.width;
    const float downward = lerp_float(c - a, d - b, quad.blend.x) * (float)image.height;
    return vec2(fmaf(rightward, direct.per_u.x, downward * direct.per_u.y),
                fmaf(rightward, direct.per_v.x, downward * direct.per_v.y));
}
