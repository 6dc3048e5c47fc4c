/* Reads a model file by its format's reader, and takes it through the steps that all share. */
#include "base/path.h"
#include "image/display.h"
#include "import/model/model.h"
#include "import/model_common.h"

/* Vertex colours past this are on the scale of a byte. */
#define BRIGHTEST_UNIT_COLOUR 2.0f

static float colour_decode(float stored, float white) {
    return isnan(stored) ? 1.0f : display_decode_srgb(saturate_float(stored / white));
}

/* Scanners and modellers store colours as they are displayed. NaN stands for none. */
static void colours_decode(Model *model) {
    float white = 1.0f;
    for (size_t i = 0; i < model->meshes.count; i++) {
        const Mesh *mesh = &model->meshes.items[i].vertices;
        for (size_t k = 0; mesh->colours && k < mesh->vertex_count; k++) {
            white =
                rgb_largest(mesh->colours[k].colour) > BRIGHTEST_UNIT_COLOUR ? UINT8_MAX : white;
        }
    }
    for (size_t i = 0; i < model->meshes.count; i++) {
        const Mesh *mesh = &model->meshes.items[i].vertices;
        for (size_t k = 0; mesh->colours && k < mesh->vertex_count; k++) {
            const Rgb stored = mesh->colours[k].colour;
            mesh->colours[k] =
                (VertexColour){rgb(colour_decode(stored.r, white), colour_decode(stored.g, white),
                                   colour_decode(stored.b, white)),
                               1.0f};
        }
    }
}

static void model_free(Model *model) {
    for (size_t i = 0; i < model->meshes.count; i++) {
        model_mesh_free(&model->meshes.items[i]);
    }
    free(model->file.data);
    asset_finder_free(&model->finder);
    name_table_free(&model->material_names);
    name_table_free(&model->picture_names);
    array_free(&model->materials);
    array_free(&model->maps);
    array_free(&model->embedded);
    array_free(&model->meshes);
    array_free(&model->placements);
    array_free(&model->looks);
    free(model->pictures);
}

static bool model_read(Model *model) {
    const char *path = model->path;
    if (!input_log_read(model->options.inputs, path, &model->file, model->error)) {
        return false;
    }
    if (model->file.size == 0) {
        return model_fail(model, "is empty");
    }
    return path_has_suffix(path, ".obj")   ? obj_read(model)
           : path_has_suffix(path, ".ply") ? ply_model_read(model)
           : path_has_suffix(path, ".stl") ? stl_read(model)
                                           : assimp_read(model);
}

static bool model_finish(Model *model) {
    if (!pictures_load(model)) {
        return false;
    }
    free(model->file.data);
    model->file = (Bytes){0};
    colours_decode(model);
    return model_recentre(model) && twins_find(model) && model_meshes_place(model) &&
           (model->scene->shapes.count > 0 || model_fail(model, MODEL_NO_FACES)) &&
           bumps_scale(model);
}

bool import_model(const char *path, ImportOptions options, Scene *scene, Error *error) {
    model_begin(scene);
    Model model = {.path = path,
                   .options = options,
                   .finder = {.model_path = path, .inputs = options.inputs},
                   .scene = scene,
                   .error = error};
    const bool ok = model_read(&model) && model_finish(&model);
    model_free(&model);
    return ok;
}
