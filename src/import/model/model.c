/* Imports OBJ, FBX, STL, PLY and Collada through Assimp's C API. */
#include "import/model/model.h"

#include <assimp/cimport.h>

#include "base/path.h"
#include "import/import.h"
#include "import/model_common.h"

/* Assimp turns Collada so that y is up, and leaves FBX as it is. STL is made for printers. */
static bool stands_on_z(const Model *model) {
    const struct aiMetadata *metadata = model->source->mMetaData;
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
        if (strcmp(metadata->mKeys[i].data, "UpAxis") == 0 &&
            metadata->mValues[i].mType == AI_INT32) {
            return *(const int32_t *)metadata->mValues[i].mData == 2;
        }
    }
    return path_has_suffix(model->path, ".stl");
}

static bool materials_convert(Model *model) {
    const struct aiScene *source = model->source;
    model->usages = memory_zeroed(source->mNumMaterials, sizeof *model->usages, model->error);
    if (!model->usages) {
        return false;
    }
    for (unsigned i = 0; i < source->mNumMeshes; i++) {
        if (source->mMeshes[i]->mMaterialIndex >= source->mNumMaterials) {
            return model_fail(model, "a mesh has a material that the file lacks");
        }
        Usage *usage = &model->usages[source->mMeshes[i]->mMaterialIndex];
        usage->is_used = true;
        usage->has_vertex_colours |= source->mMeshes[i]->mColors[0] != NULL;
    }
    bool ok = pictures_load(model);
    for (unsigned i = 0; ok && i < source->mNumMaterials; i++) {
        ok = !model->usages[i].is_used ||
             material_convert(model, source->mMaterials[i], &model->usages[i]);
    }
    return ok;
}

static bool omissions_warn(Model *model) {
    return (model->source->mNumLights == 0 ||
            model_warn(model, "lights are ignored, as this format gives them no unit")) &&
           (model->source->mNumAnimations == 0 || model_warn(model, MODEL_NO_ANIMATION));
}

/* Assimp reads any text at all as an OBJ file with no faces. */
static bool faces_require(Model *model) {
    return model->scene->shapes.count > 0 ||
           model_fail(model, "has no faces; points and lines have no surface to draw");
}

bool import_model(const char *path, ImportOptions options, Scene *scene, Error *error) {
    model_begin(scene);
    Model model = {.path = path,
                   .scene = scene,
                   .inputs = options.inputs,
                   .warnings = options.warnings,
                   .error = error};
    const bool ok = source_load(&model) && materials_convert(&model) && nodes_convert(&model) &&
                    bumps_scale(&model) && omissions_warn(&model) && faces_require(&model);
    scene->z_up = ok && stands_on_z(&model);
    free(model.usages);
    array_free(&model.pictures);
    aiReleaseImport(model.source);
    return ok;
}
