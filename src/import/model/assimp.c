/* FBX, Collada, 3MF and OFF: runs the program in assimp_reader.c, and checks and takes its report.
 */
#include <signal.h>
#include <stdio.h>

#include "base/path.h"
#include "image/display.h"
#include "import/model/assimp_report.h"
#include "import/model/child.h"
#include "import/model/model.h"
#include "import/model_common.h"

#define LEAST_FOV 1.0f /* Assimp gives less for a camera whose lens it did not read. */

/* The child's limits: so much, and so much more for each MiB of the file. */
enum {
    FREE_SECONDS = 10,
    SECONDS_PER_MEBIBYTE = 2,
    FREE_MEBIBYTES = 1024,
    MEBIBYTES_PER_MEBIBYTE = 100,
};

/* The reader's executable, or nothing in a build without Assimp. */
__asm__(".pushsection .rodata\n"
        "assimp_reader_start:\n"
#ifdef ASSIMP_READER_PATH
        ".incbin \"" ASSIMP_READER_PATH "\"\n"
#endif
        "assimp_reader_end:\n"
        ".popsection");
__attribute__((visibility("hidden"))) extern const char assimp_reader_start[], assimp_reader_end[];

typedef struct ReportBlock {
    const void *data;
    size_t count; /* Of items. */
} ReportBlock;

typedef struct ReportReader {
    Model *model;
    size_t at;
    bool is_broken; /* It sticks, and every block from then on is empty. */
    ReportSummary summary;
    ARRAY(uint32_t)
    meshes;              /* The model's for each of the report's, or NO_INDEX if it has no face. */
    ARRAY(Matrix) nodes; /* To the world. */
} ReportReader;

static ReportBlock block_take(ReportReader *reader, size_t item_size) {
    const Bytes report = reader->model->file;
    uint64_t size = 0;
    reader->at += -reader->at % REPORT_ALIGNMENT;
    reader->is_broken |= reader->at + sizeof size > report.size;
    if (!reader->is_broken) {
        memcpy(&size, report.data + reader->at, sizeof size);
        reader->at += sizeof size;
        reader->is_broken = size > report.size - reader->at || size % item_size != 0;
    }
    if (reader->is_broken) {
        return (ReportBlock){"", 0};
    }
    reader->at += size;
    return (ReportBlock){report.data + reader->at - size, size / item_size};
}

static Word text_take(ReportReader *reader) {
    const ReportBlock block = block_take(reader, 1);
    return (Word){block.data, strnlen(block.data, block.count)};
}

/* Zeroes `item` if the report is broken. */
static void item_take(ReportReader *reader, void *item, size_t size) {
    const ReportBlock block = block_take(reader, size);
    reader->is_broken |= block.count != 1;
    memset(item, 0, size);
    memcpy(item, block.data, reader->is_broken ? 0 : size);
}

static Wrap wrap_of(const ReportMap *map, int axis) {
    return map->clamps[axis] ? WRAP_CLAMP : map->mirrors[axis] ? WRAP_MIRROR : WRAP_REPEAT;
}

static bool material_take(ReportReader *reader) {
    Model *model = reader->model;
    const Word name = text_take(reader);
    ModelMaterial *material =
        model_add_material(model, word_is(name, "defaultmaterial") ? NULL : name.text, name.length);
    if (!material) {
        return false;
    }
    item_take(reader, &material->phong, sizeof material->phong);
    if (path_has_suffix(model->path, ".3mf") && !material->is_stand_in) {
        const Rgb shown = material->phong.diffuse;
        material->phong.diffuse = rgb(display_decode_srgb(shown.r), display_decode_srgb(shown.g),
                                      display_decode_srgb(shown.b));
    }
    bool ok = true;
    for (int kind = 0; ok && kind < MAP_KIND_COUNT; kind++) {
        const Word picture = text_take(reader);
        ReportMap given;
        item_take(reader, &given, sizeof given);
        ModelMap map = model_map_default();
        map.wrap_s = wrap_of(&given, 0);
        map.wrap_t = wrap_of(&given, 1);
        map.uses_second_uvs = given.uses_second_uvs != 0;
        ok = picture.length == 0 || model_add_map(model, material, (MapKind)kind, map, picture);
    }
    return ok;
}

/* Materials name it "*NUMBER", or by the file that it came from. */
static bool picture_take(ReportReader *reader, uint32_t number) {
    Model *model = reader->model;
    char numbered[16];
    (void)snprintf(numbered, sizeof numbered, "*%u", number);
    const Word names[] = {word_of(numbered), text_take(reader)};
    const ReportBlock bytes = block_take(reader, 1);
    EmbeddedPicture picture = {.bytes = bytes.data, .size = bytes.count};
    bool ok = true;
    for (size_t i = 0; ok && bytes.count > 0 && i < COUNT_OF(names); i++) {
        ok = !name_table_find(&model->picture_names, names[i].text, names[i].length,
                              &picture.name) ||
             array_push(&model->embedded, picture, model->error);
    }
    return ok;
}

/* A copy of an array with an item for each vertex, or NULL if it is empty. */
static void *attribute_take(ReportReader *reader, size_t item_size, Mesh *mesh, bool *ok) {
    const ReportBlock block = block_take(reader, item_size);
    if (!mesh->positions) {
        mesh->vertex_count = (uint32_t)block.count;
    }
    reader->is_broken |= block.count > 0 && block.count != mesh->vertex_count;
    if (block.count == 0 || reader->is_broken) {
        return NULL;
    }
    void *copy = memory_aligned(block.count, item_size, reader->model->error);
    *ok &= copy != NULL;
    return copy ? memcpy(copy, block.data, block.count * item_size) : NULL;
}

static bool face_take(Model *model, const uint32_t *corners, uint32_t size, ModelMesh *mesh) {
    if (size > POLYGON_MAX_CORNERS) {
        return model_fail(model, "a face has %u corners; the limit is %d", size,
                          POLYGON_MAX_CORNERS);
    }
    for (uint32_t i = 0; i < size; i++) {
        if (corners[i] >= mesh->vertices.vertex_count) {
            return model_fail(model, "index %u is out of range: there are %u vertices", corners[i],
                              mesh->vertices.vertex_count);
        }
        mesh->faces.corners.items[mesh->faces.corners.count++] = corners[i];
    }
    return polygons_count_face(&mesh->faces, size, model->error);
}

static bool faces_take(ReportReader *reader, ModelMesh *mesh) {
    Model *model = reader->model;
    const ReportBlock sizes = block_take(reader, sizeof(uint32_t));
    const ReportBlock corners = block_take(reader, sizeof(uint32_t));
    bool has_lines = sizes.count == 0 && mesh->vertices.vertex_count > 0;
    bool ok = array_reserve(&mesh->faces.corners, corners.count, model->error);
    for (size_t face = 0, first = 0; ok && !reader->is_broken && face < sizes.count; face++) {
        const uint32_t size = ((const uint32_t *)sizes.data)[face];
        reader->is_broken = size > corners.count - first || !mesh->vertices.positions;
        has_lines |= size < 3;
        ok = reader->is_broken || size < 3 ||
             face_take(model, (const uint32_t *)corners.data + first, size, mesh);
        first += size;
    }
    return ok && (!has_lines || reader->is_broken || model_warn(model, MODEL_NO_LINES));
}

static bool mesh_take(ReportReader *reader) {
    Model *model = reader->model;
    ModelMesh mesh = {0};
    Mesh *vertices = &mesh.vertices;
    bool ok = true;
    item_take(reader, &mesh.material, sizeof mesh.material);
    vertices->positions = attribute_take(reader, sizeof(Vec3), vertices, &ok);
    vertices->normals = attribute_take(reader, sizeof(Vec3), vertices, &ok);
    vertices->uvs = attribute_take(reader, sizeof(Vec2), vertices, &ok);
    vertices->second_uvs = attribute_take(reader, sizeof(Vec2), vertices, &ok);
    vertices->colours = attribute_take(reader, sizeof(VertexColour), vertices, &ok);
    ok = ok && faces_take(reader, &mesh);
    const bool is_wanted = ok && !reader->is_broken && mesh.faces.count > 0;
    ok = ok && array_push(&reader->meshes, is_wanted ? (uint32_t)model->meshes.count : NO_INDEX,
                          model->error);
    if (ok && is_wanted) {
        ok = (mesh.material < model->materials.count ||
              model_fail(model, "a mesh has a material that the file lacks")) &&
             model_add_mesh(model, &mesh);
    }
    model_mesh_free(&mesh);
    return ok;
}

static bool node_place(ReportReader *reader, Word name, Matrix to_world, ReportBlock meshes) {
    Model *model = reader->model;
    const uint64_t number = reader->nodes.count + 1;
    uint32_t label = 0;
    for (size_t i = 0; i < meshes.count && !reader->is_broken; i++) {
        const uint32_t listed = ((const uint32_t *)meshes.data)[i];
        reader->is_broken = listed >= reader->meshes.count;
        if (reader->is_broken || reader->meshes.items[listed] == NO_INDEX) {
            continue;
        }
        label = label > 0 ? label : model_add_label(model, name);
        const ModelPlacement placement = {to_world, reader->meshes.items[listed], label};
        if (label == 0 || !array_push(&model->placements, placement, model->error)) {
            return false;
        }
        uint64_t *space = &model->meshes.items[placement.mesh].space; /* A hash of its nodes. */
        *space = (*space + number) * 0x9e3779b97f4a7c15U;
    }
    return true;
}

static bool node_take(ReportReader *reader) {
    Model *model = reader->model;
    const Word name = text_take(reader);
    ReportNode node;
    item_take(reader, &node, sizeof node);
    const ReportBlock meshes = block_take(reader, sizeof(uint32_t));
    const bool is_root = reader->nodes.count == 0;
    reader->is_broken |= !is_root && node.parent >= reader->nodes.count;
    if (reader->is_broken) {
        return true;
    }
    Matrix own;
    for (int i = 0; i < 12; i++) {
        own.m[i / 4][i % 4] = node.to_parent[i / 4][i % 4];
    }
    const Matrix to_world =
        matrix_multiply(is_root ? matrix_identity() : reader->nodes.items[node.parent], own);
    return (model_transform_is_tame(&to_world) ||
            model_fail(model, "node \"%.*s\": " MODEL_BAD_TRANSFORM, WORD_SHOWN(name))) &&
           node_place(reader, name, to_world, meshes) &&
           array_push(&reader->nodes, to_world, model->error);
}

static bool camera_take(ReportReader *reader) {
    Model *model = reader->model;
    const Word name = text_take(reader);
    ReportCamera given;
    item_take(reader, &given, sizeof given);
    reader->is_broken |= given.node >= reader->nodes.count;
    if (reader->is_broken) {
        return true;
    }
    const Affine placed = matrix_to_affine(reader->nodes.items[given.node]);
    const float aspect = given.aspect > 0.0f && isfinite(given.aspect) ? given.aspect : 0.0f;
    const float half_height = tanf(0.5f * given.horizontal_fov) / (aspect > 0.0f ? aspect : 1.0f);
    SceneCamera camera = {.fov = atanf(half_height) * (360.0f / PI),
                          .vertical_fov = true,
                          .aspect = aspect,
                          .medium = NO_INDEX};
    if (!(camera.fov >= LEAST_FOV) ||
        !model_camera_aim(placed.origin, affine_vector(&placed, given.view),
                          affine_vector(&placed, given.up), &camera.to_world)) {
        return model_warn(model, "a camera with no direction or angle of view is left out");
    }
    camera.name = string_format(model->error, "%.*s", (int)name.length, name.text);
    if (!camera.name || !array_push(&model->scene->cameras, camera, model->error)) {
        free(camera.name);
        return false;
    }
    return true;
}

static bool each_take(ReportReader *reader, uint32_t count, bool (*take)(ReportReader *reader)) {
    bool ok = true;
    for (uint32_t i = 0; ok && !reader->is_broken && i < count; i++) {
        ok = take(reader);
    }
    return ok;
}

static bool scene_take(ReportReader *reader) {
    Model *model = reader->model;
    const ReportSummary *summary = &reader->summary;
    item_take(reader, &reader->summary, sizeof reader->summary);
    model->scene->z_up = summary->stands_on_z != 0;
    bool ok = each_take(reader, summary->material_count, material_take);
    for (uint32_t i = 0; ok && !reader->is_broken && i < summary->picture_count; i++) {
        ok = picture_take(reader, i);
    }
    return ok && each_take(reader, summary->mesh_count, mesh_take) &&
           each_take(reader, summary->node_count, node_take) &&
           each_take(reader, summary->camera_count, camera_take) &&
           (summary->light_count == 0 ||
            model_warn(model, "lights are ignored, as this format gives them no unit")) &&
           (summary->animation_count == 0 || model_warn(model, MODEL_NO_ANIMATION));
}

typedef struct ChildLimits {
    size_t seconds, mebibytes;
} ChildLimits;

static bool failure_explain(Model *model, const ChildResult *result, Word cause,
                            ChildLimits limits) {
    if (result->signal == SIGXCPU || result->signal == SIGALRM) {
        return model_fail(model,
                          "Assimp did not read it within the limit of %zu s for a file of its size",
                          limits.seconds);
    }
    if (result->signal == SIGXFSZ ||
        memmem(cause.text, cause.length, "bad_alloc", strlen("bad_alloc"))) {
        return model_fail(model,
                          "Assimp needs more than the limit of %zu MiB for a file of its size",
                          limits.mebibytes);
    }
    if (cause.length > 0) {
        return model_fail(model, "%.*s", (int)strcspn(cause.text, "\r\n"), cause.text);
    }
    if (result->exit_status == CHILD_NOT_LOADED) {
        return model_fail(model, "FBX, Collada, 3MF and OFF need the Assimp library that tessera "
                                 "was built with, which is not installed");
    }
    return model_fail(model, "Assimp crashed on it%s%s; it may be damaged or cut off",
                      result->signal ? ": " : "", result->signal ? strsignal(result->signal) : "");
}

bool assimp_read(Model *model) {
    const size_t program_size = (uintptr_t)assimp_reader_end - (uintptr_t)assimp_reader_start;
    if (program_size == 0) {
        return model_fail(model,
                          "this build has no Assimp, which reads FBX, Collada, 3MF and OFF; "
                          "install libassimp-dev and build again, or convert the model to glTF");
    }
    if (!(path_has_suffix(model->path, ".off") ? off_prepare(model) : assimp_check_whole(model))) {
        return false;
    }
    const size_t mebibytes = model->file.size >> 20;
    const ChildLimits limits = {FREE_SECONDS + SECONDS_PER_MEBIBYTE * mebibytes,
                                FREE_MEBIBYTES + MEBIBYTES_PER_MEBIBYTE * mebibytes};
    char program[] = "tessera-assimp", name[16], seconds[24], memory[24];
    (void)snprintf(name, sizeof name, "model%s", strrchr(model->path, '.'));
    (void)snprintf(seconds, sizeof seconds, "%zu", limits.seconds);
    (void)snprintf(memory, sizeof memory, "%zu", limits.mebibytes);
    ChildResult result;
    if (!child_run(assimp_reader_start, program_size,
                   (char *[]){program, name, seconds, memory, NULL}, model->file, &result,
                   model->error)) {
        return error_wrap(model->error, ((Place){model->path, 0}));
    }
    free(model->file.data);
    model->file = result.output;
    ReportReader reader = {.model = model,
                           .is_broken = result.signal != 0 || result.exit_status != 0};
    const Word cause = text_take(&reader);
    const bool ok = cause.length > 0 || scene_take(&reader);
    array_free(&reader.meshes);
    array_free(&reader.nodes);
    return ok && ((cause.length == 0 && !reader.is_broken) ||
                  failure_explain(model, &result, cause, limits));
}
