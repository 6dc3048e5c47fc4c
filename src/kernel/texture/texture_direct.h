/* The short way to a colour or a bump: four texels of a DirectImage, with no branch on modes. */
#pragma once

#include "kernel/texture/texture_image.h"

/* The texels around a point, and where the point lies between them. */
typedef struct TexelQuad {
    Rgb top_left, top_right, bottom_left, bottom_right;
    Vec2 blend;
    Vec2 size; /* Of the image. */
} TexelQuad;

INLINE TexelQuad direct_image_quad(const ShadingView *view, DirectImage direct, Vec2 uv) {
    const TextureImage image = AT(view->images, direct.image);
    const Vec2 size = vec2(image.width, image.height);
    const float s = fmaf(direct.per_u.x, uv.x, fmaf(direct.per_v.x, uv.y, direct.origin.x));
    const float t = fmaf(direct.per_u.y, uv.x, fmaf(direct.per_v.y, uv.y, direct.origin.y));
    const float x = fmaf(fraction_of(s), size.x, 0.5f), y = fmaf(fraction_of(t), size.y, 0.5f);
    const int column = (int)x, row = (int)y;
    const int left = (column ? column : image.width) - 1, right = column < image.width ? column : 0;
    const int top = (row ? row : image.height) - 1, bottom = row < image.height ? row : 0;

    const uint32_t top_left = image_bytes(&image, image_index(&image, left, top));
    const uint32_t top_right = image_bytes(&image, image_index(&image, right, top));
    const uint32_t bottom_left = image_bytes(&image, image_index(&image, left, bottom));
    const uint32_t bottom_right = image_bytes(&image, image_index(&image, right, bottom));
    const TexelQuad quad = {bytes_decode(view->tables, direct.decoding, top_left),
                            bytes_decode(view->tables, direct.decoding, top_right),
                            bytes_decode(view->tables, direct.decoding, bottom_left),
                            bytes_decode(view->tables, direct.decoding, bottom_right),
                            vec2(x - (float)column, y - (float)row),
                            size};
    return quad;
}

INLINE Rgb direct_image_colour(const ShadingView *view, DirectImage direct, Vec2 uv) {
    const TexelQuad quad = direct_image_quad(view, direct, uv);
    return rgb_lerp(rgb_lerp(quad.top_left, quad.top_right, quad.blend.x),
                    rgb_lerp(quad.bottom_left, quad.bottom_right, quad.blend.x), quad.blend.y);
}

/* The derivatives of the mean of the channels by u and v, from the same four texels. */
INLINE Vec2 direct_image_slope(const ShadingView *view, DirectImage direct, Vec2 uv) {
    const TexelQuad quad = direct_image_quad(view, direct, uv);
    const float a = rgb_mean(quad.top_left), b = rgb_mean(quad.top_right);
    const float c = rgb_mean(quad.bottom_left), d = rgb_mean(quad.bottom_right);
    const float rightward = lerp_float(b - a, d - c, quad.blend.y) * quad.size.x;
    const float downward = lerp_float(c - a, d - b, quad.blend.x) * quad.size.y;
    return vec2(fmaf(rightward, direct.per_u.x, downward * direct.per_u.y),
                fmaf(rightward, direct.per_v.x, downward * direct.per_v.y));
}
