#include "import/pbrt/texture_folding.h"

#include "import/pbrt/assets.h"
#include "scene/material.h"

enum {
    DEEPEST_DRAFT = 256 /* Bounds the recursion; chains of constant factors fold to nothing. */
};

static int fold_input(PbrtReader *reader, Input *input, int depth);

static bool is_constant(Input input) {
    return input.texture == NO_INDEX;
}

/* Whether an Input can stand for the node, whose own inputs are folded. */
static bool simplify(const Texture *node, Input *same) {
    const Input a = node->a;
    const Input b = node->b;
    const float amount = node->amount.value.r;
    if (node->kind == TEXTURE_CONSTANT) {
        *same = a;
    } else if (node->kind == TEXTURE_SCALE && (is_constant(a) || is_constant(b))) {
        *same = (Input){rgb_mul(a.value, b.value), is_constant(a) ? b.texture : a.texture};
    } else if (node->kind == TEXTURE_MIX && is_constant(node->amount) &&
               (a.texture == b.texture || amount == 0.0f || amount == 1.0f)) {
        *same = (Input){rgb_lerp(a.value, b.value, amount), amount == 0.0f ? a.texture : b.texture};
    } else {
        return false;
    }
    return true;
}

static void refuse_nesting(PbrtReader *reader, const TextureDraft *draft) {
    report_error(&reader->report, draft->place, "textures nest past the limit of %d",
                 TEXTURE_MAX_NESTING);
}

static void fold_draft(PbrtReader *reader, TextureDraft *draft, int depth) {
    Texture node = draft->texture;
    Input *inputs[] = {&node.a, &node.b, &node.amount};
    draft->visiting = true;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const int height = fold_input(reader, inputs[i], depth + 1);
        draft->height = height > draft->height ? height : draft->height;
    }
    draft->visiting = false;
    draft->finished = true;
    if (simplify(&node, &draft->folded)) {
        return;
    }
    if (node.kind == TEXTURE_IMAGE) {
        node.lookup.image =
            image_request(reader, &reader->image_paths.list.items[node.lookup.image], false);
    }
    draft->folded = input_texture((uint32_t)reader->scene->textures.count);
    report_push(&reader->report, draft->place, &reader->scene->textures, node);
    if (++draft->height > TEXTURE_MAX_NESTING) {
        refuse_nesting(reader, draft);
    }
}

/* Makes `input` refer to the scene's textures, and returns the longest chain that it starts. */
static int fold_input(PbrtReader *reader, Input *input, int depth) {
    if (is_constant(*input) || reader->report.failed) {
        return 0;
    }
    TextureDraft *draft = &reader->texture_drafts.items[input->texture];
    if (draft->visiting) {
        report_error(&reader->report, draft->place, "this texture is made from itself, in a loop");
    } else if (depth == DEEPEST_DRAFT) {
        refuse_nesting(reader, draft);
    } else if (!draft->finished) {
        fold_draft(reader, draft, depth);
    }
    *input = (Input){rgb_mul(input->value, draft->folded.value), draft->folded.texture};
    if (!isfinite(input->value.r + input->value.g + input->value.b)) {
        report_error(&reader->report, draft->place, "the value of this texture is not finite");
    }
    return draft->height;
}

static void fold_material(PbrtReader *reader, Material *material) {
    Input normal_map = input_texture(material->normal_map);
    fold_input(reader, &normal_map, 0);
    const MaterialInputs inputs = material_inputs(material);
    for (Input *const *input = inputs.items; *input; input++) {
        fold_input(reader, *input, 0);
    }
    material->normal_map = normal_map.texture;
}

void textures_fold(PbrtReader *reader) {
    Scene *scene = reader->scene;
    for (size_t i = 0; i < scene->materials.count; i++) {
        fold_material(reader, &scene->materials.items[i]);
    }
    for (size_t i = 0; i < scene->shapes.count; i++) {
        fold_input(reader, &scene->shapes.items[i].alpha, 0);
        fold_input(reader, &scene->shapes.items[i].emission.radiance, 0);
    }
}

Input texture_folded(PbrtReader *reader, uint32_t draft) {
    Input input = input_texture(draft);
    fold_input(reader, &input, 0);
    return input;
}

void textures_adapt_to_files(PbrtReader *reader) {
    for (size_t i = 0; i < reader->scene->textures.count; i++) {
        Texture *texture = &reader->scene->textures.items[i];
        if (texture->kind != TEXTURE_IMAGE) {
            continue;
        }
        const ImageRequest *file = &reader->image_requests.items[texture->lookup.image];
        if (file->is_linear) {
            texture->lookup.encoding = ENCODING_LINEAR;
        }
        if (file->has_alpha && texture->lookup.channel == CHANNEL_MEAN) {
            texture->lookup.channel = CHANNEL_ALPHA;
        }
    }
}
