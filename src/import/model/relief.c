/* Normal maps and height maps. */
#include "import/model/conversion.h"

#define BUMP_HEIGHT 0.002f         /* Of white over black, as a share of the model's diagonal. */
#define NORMALS_LEAST_BLUENESS 1.4 /* Blue over red or green: 2 for a flat map. */

enum {
    PROBES = 1021 /* A prime, so that they do not fall in one column. */
};

/* Exporters put normal maps under `bump` too. Those are light blue on the whole. */
static bool looks_like_normals(const TextureImage *image) {
    if (image->format != TEXEL_RGBA8 && image->format != TEXEL_RGBA_FLOAT) {
        return false;
    }
    const size_t count = (size_t)image->width * image->height;
    double sums[3] = {0};
    for (size_t i = 0; i < 3 * (size_t)PROBES; i++) {
        const size_t at = 4 * (i / 3 * count / PROBES) + i % 3;
        sums[i % 3] += image->format == TEXEL_RGBA8 ? (float)((const uint8_t *)image->texels)[at]
                                                    : ((const float *)image->texels)[at];
    }
    return sums[2] > NORMALS_LEAST_BLUENESS * fmax(sums[0], sums[1]);
}

void relief_convert(Conversion *conversion) {
    Material *material = &conversion->material;
    const Model *model = conversion->model;
    static const enum aiTextureType TYPES[] = {aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA,
                                               aiTextureType_HEIGHT};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        const Picture *picture = picture_of(model, conversion->source, TYPES[i]);
        if (!picture) {
            continue;
        }
        const float strength = key_number(conversion, AI_MATKEY_OBJ_BUMPMULT(TYPES[i], 0), 1);
        if (TYPES[i] != aiTextureType_HEIGHT ||
            looks_like_normals(&model->scene->images.items[picture->image])) {
            material->normal_map = key_texture(conversion, TYPES[i], CHANNEL_RGB, ENCODING_LINEAR);
            material->normal_scale = strength;
        } else {
            material->bump =
                (Input){rgb_grey(strength * BUMP_HEIGHT),
                        key_texture(conversion, TYPES[i], CHANNEL_MEAN, ENCODING_LINEAR)};
        }
        return;
    }
}

bool bumps_scale(Model *model) {
    Scene *scene = model->scene;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; scene->shapes.count > 0 && i < scene->materials.count; i++) {
        Input *bump = &scene->materials.items[i].bump;
        if (bump->texture == NO_INDEX) {
            continue;
        }
        if (bounds_is_empty(bounds) && !scene_bounds(scene, &bounds, model->error)) {
            return false;
        }
        bump->value = rgb_scale(bump->value, vec3_length(bounds_size(bounds)));
    }
    return true;
}
