#include "import/model/model.h"

#include "base/path.h"
#include "image/display.h"
#include "import/model_common.h"
#include "scene/scene_limits.h"

/* Vertex colours past this are on the scale of a byte. */
#define BRIGHTEST_UNIT_COLOUR 2.0f

ModelMaterial *model_add_material(Model *model, const char *name, size_t length) {
    ModelMaterial material = {.phong = phong_default(),
                              .name = NO_INDEX,
                              .is_stand_in = !name,
                              .looks = {NO_INDEX, NO_INDEX}};
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        material.maps[kind] = NO_INDEX;
    }
    const bool ok =
        (model->materials.count < LIMIT_MODEL_MATERIALS ||
         model_fail(model, "passes the limit of %d materials", LIMIT_MODEL_MATERIALS)) &&
        (!name ||
         name_table_add(&model->material_names, name, length, &material.name, model->error)) &&
        array_push(&model->materials, material, model->error);
    return ok ? &model->materials.items[model->materials.count - 1] : NULL;
}

ModelMap model_map_default(void) {
    return (ModelMap){.scale = {1, 1}, .gain = 1, .strength = 1};
}

bool model_add_map(Model *model, ModelMaterial *material, MapKind kind, ModelMap map, Word name) {
    material->maps[kind] = (uint32_t)model->maps.count;
    return name_table_add(&model->picture_names, name.text, name.length, &map.name, model->error) &&
           array_push(&model->maps, map, model->error);
}

bool model_add_mesh(Model *model, ModelMesh *mesh) {
    model->triangle_count += polygons_triangle_count(&mesh->faces);
    model->vertex_count += mesh->vertices.vertex_count;
    const bool ok =
        ((model->triangle_count <= LIMIT_TRIANGLES && model->vertex_count <= LIMIT_VERTICES) ||
         model_fail(model, "is past the limit of %d triangles or %d vertices", LIMIT_TRIANGLES,
                    LIMIT_VERTICES)) &&
        (model_mesh_settle(&mesh->vertices) || model_fail(model, MODEL_BAD_POSITION)) &&
        array_push(&model->meshes, *mesh, model->error);
    if (!ok) {
        model_mesh_free(mesh);
        return false;
    }
    model->materials.items[mesh->material].is_used = true;
    *mesh = (ModelMesh){0};
    return true;
}

bool model_place_mesh(Model *model, ModelMesh *mesh, uint32_t label) {
    const ModelPlacement placement = {matrix_identity(), (uint32_t)model->meshes.count, label};
    return model_add_mesh(model, mesh) && array_push(&model->placements, placement, model->error);
}

uint32_t model_add_label(Model *model, Word name) {
    name = name.length > 0 ? name : word_of(path_name(model->path));
    char *text = string_format(model->error, "%.*s",
                               (int)(name.length < INT32_MAX ? name.length : 0), name.text);
    const uint32_t label = text ? scene_add_label(model->scene, text, model->error) : 0;
    free(text);
    return label;
}

/* Leaves `*ok` alone unless it fails. NULL if there are no `items`. */
static inline void *gather(const void *items, size_t size, const uint32_t *picks, size_t count,
                           bool *ok, Error *error) {
    char *picked = items ? memory_zeroed(count, size, error) : NULL;
    for (size_t i = 0; picked && i < count; i++) {
        memcpy(picked + i * size, (const char *)items + picks[i] * size, size);
    }
    *ok &= picked || !items;
    return picked;
}

bool model_mesh_gather(const ModelMesh *from, const uint32_t *picks, size_t count, ModelMesh *to,
                       Error *error) {
    const Mesh *all = &from->vertices;
    bool ok = true;
    to->vertices = (Mesh){.vertex_count = (uint32_t)count};
    to->vertices.positions = gather(all->positions, sizeof(Vec3), picks, count, &ok, error);
    to->vertices.normals = gather(all->normals, sizeof(Vec3), picks, count, &ok, error);
    to->vertices.uvs = gather(all->uvs, sizeof(Vec2), picks, count, &ok, error);
    to->vertices.second_uvs = gather(all->second_uvs, sizeof(Vec2), picks, count, &ok, error);
    to->vertices.colours = gather(all->colours, sizeof(VertexColour), picks, count, &ok, error);
    to->remainders = gather(from->remainders, sizeof(Vec3), picks, count, &ok, error);
    return ok;
}

void model_mesh_free(ModelMesh *mesh) {
    mesh_free(&mesh->vertices);
    polygons_free(&mesh->faces);
    free(mesh->remainders);
    free(mesh->twins);
    *mesh = (ModelMesh){0};
}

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
