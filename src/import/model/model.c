#include "import/model/model.h"

#include "base/path.h"
#include "import/model_common.h"
#include "scene/scene_limits.h"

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
