/* Rewrites the inputs of a prepared material; the scene's textures stay as they are. */
#include "compile/material/inputs.h"

#include "kernel/texture/texture.h"
#include "scene/material.h"

/* Moves constant factors out of the graph and into the input's value. */
static Input input_folded(const Scene *scene, Input input) {
    if (input.texture == NO_INDEX) {
        return input;
    }
    const Texture *node = &scene->textures.items[input.texture];
    if (node->kind == TEXTURE_CONSTANT) {
        return input_scaled(input_folded(scene, node->a), input.value);
    }
    if (node->kind != TEXTURE_SCALE) {
        return input;
    }
    const Input a = input_folded(scene, node->a), b = input_folded(scene, node->b);
    if (a.texture != NO_INDEX && b.texture != NO_INDEX) {
        return input;
    }
    const Input product =
        a.texture == NO_INDEX ? input_scaled(b, a.value) : input_scaled(a, b.value);
    return input_scaled(product, input.value);
}

static bool node_is_direct(const Scene *scene, const Texture *node, Channel channel) {
    const ImageLookup *lookup = &node->lookup;
    if (node->kind != TEXTURE_IMAGE || node->mapping != MAPPING_UV || lookup->nearest ||
        lookup->invert || lookup->encoding == ENCODING_GAMMA || lookup->wrap_s != WRAP_REPEAT ||
        lookup->wrap_t != WRAP_REPEAT) {
        return false;
    }
    const TexelFormat format = scene->images.items[lookup->image].format;
    return format == TEXEL_GREY8 ? lookup->channel != CHANNEL_ALPHA
                                 : format == TEXEL_RGBA8 && lookup->channel == channel;
}

/* If the input is such an image, describes it in `direct` and leaves only its factor. */
static bool input_take_image(const Scene *scene, Input *input, Channel channel,
                             DirectImage *direct) {
    if (input->texture == NO_INDEX) {
        return false;
    }
    const Texture *node = &scene->textures.items[input->texture];
    if (!node_is_direct(scene, node, channel)) {
        return false;
    }
    const Affine *map = &node->to_texture;
    *direct = (DirectImage){.per_u = vec2(map->x.x, -map->x.y),
                            .per_v = vec2(map->y.x, -map->y.y),
                            .origin = vec2(map->origin.x, 1.0f - map->origin.y),
                            .image = node->lookup.image,
                            .decoding = node->lookup.encoding * BYTE_VALUES};
    *input = input_rgb(rgb_scale(input->value, node->lookup.scale));
    return true;
}

bool texture_needs_graph(const Scene *scene, uint32_t texture) {
    return texture != NO_INDEX && !texture_is_slot(&scene->textures.items[texture]);
}

Parts material_inputs_simplify(const Scene *scene, Material *material) {
    const PrincipledInputs *gltf = &material->principled;
    const MaterialInputs inputs = material_inputs(material);
    for (Input *const *input = inputs.items; *input; input++) {
        **input = input_folded(scene, **input);
    }

    Parts parts = 0;
    if (input_take_image(scene, &material->colour, CHANNEL_RGB, &material->prepared.colour_image)) {
        parts |= PART_COLOUR_IMAGE;
    }
    const uint32_t bump = material->bump.texture;
    if (input_take_image(scene, &material->bump, CHANNEL_MEAN, &material->prepared.bump_image)) {
        material->prepared.first_bump_level = scene->textures.items[bump].lookup.first_level;
        parts |= PART_BUMP_IMAGE | (material->prepared.first_bump_level ? PART_BUMP_FILTERED : 0);
    } else if (bump != NO_INDEX && !scene->is_model && !scene->keeps_fine_bumps) {
        parts |= PART_BUMP_FILTERED;
    }
    bool varies = material->vertex_colours || material->normal_map != NO_INDEX ||
                  gltf->clearcoat_normal_map != NO_INDEX;
    bool has_nodes = material->bump.texture != NO_INDEX ||
                     texture_needs_graph(scene, material->normal_map) ||
                     texture_needs_graph(scene, gltf->clearcoat_normal_map);
    for (Input *const *input = inputs.items; *input; input++) {
        varies |= (*input)->texture != NO_INDEX;
        has_nodes |= texture_needs_graph(scene, (*input)->texture);
    }
    return parts | (varies ? PART_VARYING : 0) | (has_nodes ? PART_NODES : 0);
}
