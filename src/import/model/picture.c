/* The pictures that materials name. Models are often shared without them, so one that is missing
 * or unreadable is a warning. */
#include <assimp/material.h>

#include "image/texture_file.h"
#include "import/model/model.h"

static const enum aiTextureType USED_TYPES[] = {
    aiTextureType_DIFFUSE,   aiTextureType_BASE_COLOR,        aiTextureType_SPECULAR,
    aiTextureType_EMISSIVE,  aiTextureType_EMISSION_COLOR,    aiTextureType_HEIGHT,
    aiTextureType_NORMALS,   aiTextureType_NORMAL_CAMERA,     aiTextureType_OPACITY,
    aiTextureType_METALNESS, aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_SHEEN,
};

static const struct {
    enum aiTextureType type;
    const char *name;
} IGNORED_TYPES[] = {
    {aiTextureType_SHININESS, "shininess"},
    {aiTextureType_DISPLACEMENT, "displacement"},
    {aiTextureType_REFLECTION, "reflection"},
};

static bool name_of(const struct aiMaterial *material, enum aiTextureType type,
                    struct aiString *name) {
    return aiGetMaterialString(material, AI_MATKEY_TEXTURE(type, 0), name) == aiReturn_SUCCESS &&
           name->length > 0;
}

static const Picture *picture_named(const Model *model, const struct aiString *name) {
    for (size_t i = 0; i < model->pictures.count; i++) {
        if (strcmp(model->pictures.items[i].name.data, name->data) == 0) {
            return &model->pictures.items[i];
        }
    }
    return NULL;
}

const Picture *picture_of(const Model *model, const struct aiMaterial *material,
                          enum aiTextureType type) {
    struct aiString name;
    const Picture *picture = name_of(material, type, &name) ? picture_named(model, &name) : NULL;
    return picture && picture->image != NO_INDEX ? picture : NULL;
}

static bool pictures_list(Model *model, const struct aiMaterial *material) {
    Picture picture = {.image = NO_INDEX};
    for (size_t i = 0; i < COUNT_OF(USED_TYPES); i++) {
        if (name_of(material, USED_TYPES[i], &picture.name) &&
            !picture_named(model, &picture.name) &&
            !array_push(&model->pictures, picture, model->error)) {
            return false;
        }
    }
    for (size_t i = 0; i < COUNT_OF(IGNORED_TYPES); i++) {
        if (name_of(material, IGNORED_TYPES[i].type, &picture.name) &&
            !model_warn(model, "%s maps are ignored", IGNORED_TYPES[i].name)) {
            return false;
        }
    }
    return true;
}

/* A picture within the model is named "*INDEX", or by the file that it came from. */
static const struct aiTexture *embedded_find(const struct aiScene *source, const char *name) {
    for (unsigned i = 0; i < source->mNumTextures; i++) {
        const struct aiTexture *texture = source->mTextures[i];
        const bool is_encoded = texture->mHeight == 0 && texture->mWidth > 0;
        if (is_encoded && (name[0] == '*' ? strtoul(name + 1, NULL, 10) == i
                                          : strcmp(texture->mFilename.data, name) == 0)) {
            return texture;
        }
    }
    return NULL;
}

static bool picture_decode(const Model *model, const char *name, TextureFile *file, Error *error) {
    const struct aiTexture *embedded = embedded_find(model->source, name);
    if (embedded) {
        return texture_file_decode(name, embedded->pcData, embedded->mWidth, file, error);
    }
    char *path = NULL;
    const bool ok = asset_find(model->path, name, &path, error) &&
                    (path ? import_texture(model->inputs, path, file, error)
                          : error_set(error, STATUS_BAD_INPUT, "%s: there is no such file", name));
    free(path);
    return ok;
}

typedef struct Decoding {
    TextureFile file;
    Error error;
    bool succeeded;
} Decoding;

/* The scene has room for the image. */
static void picture_keep(Scene *scene, Picture *picture, const TextureFile *file) {
    picture->image = (uint32_t)scene->images.count;
    picture->is_linear = file->is_linear;
    picture->has_alpha = file->has_alpha;
    scene->images.items[scene->images.count++] = file->image;
}

static bool failure_report(Model *model, const Error *cause) {
    if (cause->status == STATUS_SYSTEM) {
        *model->error = *cause;
        return false;
    }
    return model_warn(model, "a texture is left out: %s", cause->message);
}

static bool pictures_decode(Model *model) {
    const size_t count = model->pictures.count;
    Decoding *decodings = memory_zeroed(count, sizeof *decodings, model->error);
    if (!decodings || !array_reserve(&model->scene->images, count, model->error)) {
        free(decodings);
        return false;
    }
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        decodings[i].succeeded = picture_decode(model, model->pictures.items[i].name.data,
                                                &decodings[i].file, &decodings[i].error);
    }
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        if (decodings[i].succeeded) {
            picture_keep(model->scene, &model->pictures.items[i], &decodings[i].file);
        } else {
            ok = ok && failure_report(model, &decodings[i].error);
        }
    }
    free(decodings);
    return ok;
}

bool pictures_load(Model *model) {
    for (unsigned i = 0; i < model->source->mNumMaterials; i++) {
        if (model->usages[i].is_used && !pictures_list(model, model->source->mMaterials[i])) {
            return false;
        }
    }
    return pictures_decode(model);
}
