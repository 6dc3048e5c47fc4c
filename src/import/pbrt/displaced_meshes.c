#include "import/pbrt/displaced_meshes.h"

#include "base/parallel.h"
#include "import/pbrt/assets.h"
#include "import/pbrt/meshes.h"
#include "import/pbrt/texture_folding.h"
#include "kernel/texture/texture_graph.h"
#include "scene/scene_limits.h"

void displaced_meshes_fold(PbrtReader *reader) {
    const Names *textures = &reader->textures[TEXTURE_TYPE_FLOAT];
    reader->shading_texture_count = reader->scene->textures.count;
    for (size_t i = 0; i < reader->displaced_meshes.count; i++) {
        DisplacedMesh *displaced = &reader->displaced_meshes.items[i];
        const char *name = displaced->texture_name;
        uint32_t number = 0;
        displaced->is_moved = name_table_find(&textures->table, name, strlen(name), &number);
        if (displaced->is_moved) {
            displaced->height = texture_folded(reader, textures->list.items[number].index);
        } else {
            report_warning(&reader->report, displaced->place,
                           "the float texture \"%s\" is not defined: the mesh stays as it is",
                           name);
        }
    }
}

static void load_and_count(PbrtReader *reader, DisplacedMesh *displaced) {
    Report *report = &reader->report;
    if (!report_check(report, displaced->place,
                      mesh_file_load(reader, displaced->path, displaced->mesh, !displaced->is_moved,
                                     &report->cause))) {
        return;
    }
    const Mesh *mesh = &reader->scene->meshes.items[displaced->mesh];
    if (displaced->is_moved && !mesh->uvs) {
        report_warning(report, displaced->place,
                       "\"displacement\" needs a mesh with uvs: the mesh stays as it is");
        displaced->is_moved = false;
    }
    displaced->triangle_count = mesh->triangle_count;
    if (displaced->is_moved) {
        const size_t room = LIMIT_TRIANGLES - reader->triangle_count;
        displaced->triangle_count = displaced_triangle_count(mesh, &displaced->limit, room);
        if (displaced->triangle_count > room) {
            report_error(
                report, displaced->place,
                "with edges cut to %g, triangles pass the limit of %d: raise \"edgelength\"",
                displaced->limit.length, LIMIT_TRIANGLES);
        }
    }
    triangles_count(reader, displaced->place, displaced->triangle_count);
}

typedef struct HeightTexture {
    ShadingView view;
    Input input;
    Affine to_scene;
} HeightTexture;

static float texture_height(const void *context, Vec3 position, Vec2 uv) {
    const HeightTexture *height = context;
    if (height->input.texture == NO_INDEX) {
        return height->input.value.r;
    }
    const TexturePoint point = {affine_point(&height->to_scene, position), {0, 0, 0}, uv, uv};
    return height->input.value.r *
           texture_evaluate(FEATURES_ALL, height->view, height->input.texture, point, NULL).r;
}

/* pbrt gives a texture the vertex in the mesh's own space, as if that were its rendering space. */
static Matrix rendering_to_scene(const PbrtReader *reader) {
    const Affine *camera = &reader->scene->cameras.items[0].to_world;
    const double *origin = reader->scene->origin;
    switch (reader->rendering_space) {
    case RENDERING_SPACE_CAMERA:
        return matrix_from_affine(camera);
    case RENDERING_SPACE_WORLD:
        return matrix_translation(-origin[0], -origin[1], -origin[2]);
    default:
        return matrix_translation(camera->origin.x, camera->origin.y, camera->origin.z);
    }
}

static bool displace(void *context, size_t index, Error *error) {
    const PbrtReader *reader = context;
    const Scene *scene = reader->scene;
    const DisplacedMesh *displaced = &reader->displaced_meshes.items[index];
    const double *pivot = reader->mesh_drafts.items[displaced->mesh].pivot;
    float decodings[DECODING_FLOATS];
    decodings_fill(decodings);
    const HeightTexture height = {
        {.textures = scene->textures.items, .images = scene->images.items, .tables = decodings},
        displaced->height,
        matrix_to_affine(matrix_multiply(rendering_to_scene(reader),
                                         matrix_translation(pivot[0], pivot[1], pivot[2])))};
    return !displaced->is_moved ||
           mesh_displace(&scene->meshes.items[displaced->mesh], &displaced->limit,
                         displaced->triangle_count, (HeightField){texture_height, &height},
                         error) ||
           error_wrap(error, displaced->place);
}

void displaced_meshes_make(PbrtReader *reader) {
    Report *report = &reader->report;
    for (size_t i = 0; i < reader->displaced_meshes.count && !report->failed; i++) {
        load_and_count(reader, &reader->displaced_meshes.items[i]);
    }
    if (!report->failed) {
        report_check(
            report, (Place){0},
            parallel_try(reader->displaced_meshes.count, displace, reader, &report->cause));
    }
    reader->scene->textures.count = reader->shading_texture_count;
}
