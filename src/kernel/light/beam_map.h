/* The image that shapes a point light's beam: a goniometric diagram, or a projector's slide. */
#pragma once

#include "kernel/sampling/sphere_map.h"
#include "kernel/texture/texture_image.h"

/* The factor on the light's intensity along `direction`, from the nearest texel. */
OUTLINE Rgb beam_map_lookup(ShadingView view, uint32_t texture, Vec3 direction) {
    const Texture *node = &AT(view.textures, texture);
    const Vec3 own = affine_vector(&node->to_texture, direction);
    Vec2 p;
    if (node->mapping == MAPPING_EQUAL_AREA) {
        p = equal_area_point(vec3_normalize(own));
    } else {
        p = vec2(own.x / own.z, own.y / own.z);
        if (!(own.z > 0.0f && p.x >= 0.0f && p.x <= 1.0f && p.y >= 0.0f && p.y <= 1.0f)) {
            return rgb_grey(0.0f);
        }
    }
    const TextureImage image = AT(view.images, node->lookup.image);
    const Rgb texel = image_texel(&image, cell_at(p.x, image.width), cell_at(p.y, image.height));
    return rgb_scale(channel_select(node->lookup.channel, texel), node->lookup.scale);
}
