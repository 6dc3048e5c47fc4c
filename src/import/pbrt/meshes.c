#include "import/pbrt/meshes.h"

#include "base/parallel.h"
#include "import/pbrt/assets.h"
#include "import/pbrt/loop_subdivision.h"
#include "scene/scene_limits.h"

bool triangles_count(PbrtReader *reader, Place place, size_t count) {
    reader->triangle_count += count;
    return reader->triangle_count <= LIMIT_TRIANGLES ||
           report_error(&reader->report, place, "%zu triangles pass the limit of %d",
                        reader->triangle_count, LIMIT_TRIANGLES);
}

uint32_t mesh_add(PbrtReader *reader, Mesh mesh, MeshDraft draft) {
    Report *report = &reader->report;
    Scene *scene = reader->scene;
    if (!report->failed &&
        report_check(report, draft.place,
                     array_reserve(&scene->meshes, scene->meshes.count + 1, &report->cause)) &&
        report_push(report, draft.place, &reader->mesh_drafts, draft)) {
        scene->meshes.items[scene->meshes.count] = mesh;
        return (uint32_t)scene->meshes.count++;
    }
    mesh_free(&mesh);
    free(draft.patches);
    return NO_INDEX;
}

/* The numbers of `parameter`, as an array of floats or of vectors. */
static void *to_floats(Statement *statement, const Parameter *parameter) {
    float *values = report_allocate(statement->report, parameter->place, parameter->numbers.count,
                                    sizeof *values);
    for (size_t i = 0; values && i < parameter->numbers.count; i++) {
        values[i] = (float)parameter->numbers.items[i];
    }
    return values;
}

static bool read_positions(const PbrtReader *reader, Statement *statement, Mesh *mesh,
                           MeshDraft *draft) {
    const Parameter *points = statement_find(statement, "P", TYPE_POINT3);
    if (!points || points->numbers.count == 0 || points->numbers.count % 3 != 0) {
        return statement_error(statement, "a mesh needs \"point3 P\", with three numbers a vertex");
    }
    mesh->vertex_count = (uint32_t)(points->numbers.count / 3);
    mesh->positions = to_floats(statement, points);
    if (reader->is_far && mesh->positions) {
        const double *pivot = memcpy(draft->pivot, points->numbers.items, sizeof draft->pivot);
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            const double *p = &points->numbers.items[3 * i];
            mesh->positions[i] =
                vec3((float)(p[0] - pivot[0]), (float)(p[1] - pivot[1]), (float)(p[2] - pivot[2]));
        }
    }
    return mesh->positions != NULL;
}

/* NULL if it is absent or, as pbrt allows with a warning, has the wrong length. */
static void *read_per_vertex(Statement *statement, const char *name, unsigned types, size_t width,
                             const Mesh *mesh) {
    const Parameter *parameter = statement_find(statement, name, types);
    if (!parameter || parameter->numbers.count == 0) {
        return NULL;
    }
    if (parameter->numbers.count != width * mesh->vertex_count) {
        report_warning(statement->report, parameter->place,
                       "\"%s\" does not have %zu numbers for each vertex: it is ignored", name,
                       width);
        return NULL;
    }
    return to_floats(statement, parameter);
}

static void read_shading(Statement *statement, Mesh *mesh) {
    statement_find(statement, "faceIndices", TYPE_INTEGER); /* Only Ptex reads them. */
    mesh->normals = read_per_vertex(statement, "N", TYPE_POINT3, 3, mesh);
    mesh->uvs = read_per_vertex(statement, "uv", TYPE_POINT2 | TYPE_FLOAT, 2, mesh);
}

static void read_tangents(Statement *statement, Mesh *mesh) {
    Vec3 *directions = read_per_vertex(statement, "S", TYPE_POINT3, 3, mesh);
    if (directions) {
        mesh->tangents = report_allocate(statement->report, statement->place, mesh->vertex_count,
                                         sizeof *mesh->tangents);
        for (uint32_t i = 0; mesh->tangents && i < mesh->vertex_count; i++) {
            mesh->tangents[i] = (Tangent){directions[i], 1.0f};
        }
    }
    free(directions);
}

/* The indices of faces with that many corners; NULL after an error. One face needs none listed. */
static void *read_faces(Statement *statement, uint32_t corners, const Mesh *mesh, size_t *faces) {
    static const double only_face[] = {0, 1, 2, 3};
    const Parameter *listed = statement_find(statement, "indices", TYPE_INTEGER);
    const double *values = listed ? listed->numbers.items : only_face;
    const size_t given = listed ? listed->numbers.count : corners;
    const size_t count = given - given % corners;
    const Place place = listed ? listed->place : statement->place;
    if (count == 0 || (!listed && mesh->vertex_count != corners)) {
        report_error(statement->report, place, "a %s needs \"integer indices\", %u for each face",
                     statement->kind, corners);
        return NULL;
    }
    if (count < given) {
        report_warning(statement->report, place,
                       "\"indices\" does not have %u for each face: the spare ones are ignored",
                       corners);
    }
    uint32_t *indices = report_allocate(statement->report, place, count, sizeof *indices);
    for (size_t i = 0; indices && i < count; i++) {
        if (values[i] < 0 || values[i] >= mesh->vertex_count) {
            report_error(statement->report, place, "the index %.0f is not from 0 to %u", values[i],
                         mesh->vertex_count - 1);
            free(indices);
            return NULL;
        }
        indices[i] = (uint32_t)values[i];
    }
    *faces = count / corners;
    return indices;
}

static bool read_triangles(PbrtReader *reader, Statement *statement, Mesh *mesh, MeshDraft *draft) {
    size_t count = 0;
    mesh->indices = read_positions(reader, statement, mesh, draft)
                        ? read_faces(statement, 3, mesh, &count)
                        : NULL;
    mesh->triangle_count = (uint32_t)count;
    return mesh->indices && triangles_count(reader, statement->place, count << 2 * draft->levels);
}

uint32_t make_triangle_mesh(PbrtReader *reader, Statement *statement) {
    Mesh mesh = {0};
    MeshDraft draft = {.place = statement->place};
    if (read_triangles(reader, statement, &mesh, &draft)) {
        read_shading(statement, &mesh);
        read_tangents(statement, &mesh);
    }
    return mesh_add(reader, mesh, draft);
}

uint32_t make_loop_mesh(PbrtReader *reader, Statement *statement) {
    Mesh mesh = {0};
    statement_find(statement, "scheme", TYPE_STRING); /* pbrt reads it and has only one. */
    MeshDraft draft = {.place = statement->place,
                       .is_cage = true,
                       .levels =
                           statement_integer(statement, "levels", 3, 0, LIMIT_SUBDIVISION_LEVELS)};
    read_triangles(reader, statement, &mesh, &draft);
    return mesh_add(reader, mesh, draft);
}

uint32_t make_bilinear_mesh(PbrtReader *reader, Statement *statement) {
    Mesh mesh = {0};
    MeshDraft draft = {.place = statement->place};
    statement_find(statement, "emissionfilename", TYPE_STRING); /* It only guides sampling. */
    if (read_positions(reader, statement, &mesh, &draft)) {
        draft.patches = read_faces(statement, 4, &mesh, &draft.patch_count);
    }
    if (draft.patches) {
        read_shading(statement, &mesh);
        triangles_count(reader, statement->place,
                        patches_triangle_count(&mesh, draft.patches, draft.patch_count));
    }
    return mesh_add(reader, mesh, draft);
}

/* The mesh stays empty until `displaced_meshes_make`. */
static uint32_t displaced_mesh_request(PbrtReader *reader, Statement *statement,
                                       const Parameter *texture) {
    const float length = statement_positive(statement, "edgelength", 1.0f);
    const Name *path = asset_name(&reader->displaced_paths, statement, "filename");
    const Name *name = statement_expect_strings(statement, texture, 1)
                           ? names_use(&reader->displacement_names, texture->strings.items[0],
                                       texture->place, statement->report)
                           : NULL;
    if (!path || !name) {
        return NO_INDEX;
    }
    const DisplacedMesh displaced = {
        .mesh = mesh_add(reader, (Mesh){0}, (MeshDraft){.place = statement->place}),
        .path = path->text,
        .texture_name = name->text,
        .limit = {matrix_to_affine(reader->state.transforms.at[0]), length * reader->edge_scale},
        .place = statement->place};
    return statement_push(statement, &reader->displaced_meshes, displaced) ? displaced.mesh
                                                                           : NO_INDEX;
}

/* The mesh stays empty until `assets_load`. */
uint32_t make_ply_mesh(PbrtReader *reader, Statement *statement) {
    statement_find(statement, "edgelength", TYPES_NUMBER);
    const Parameter *displacement = statement_find(statement, "displacement", TYPE_TEXTURE);
    if (displacement && !keeps_old_picture(reader, statement, "\"displacement\"")) {
        return displaced_mesh_request(reader, statement, displacement);
    }
    Name *path = asset_name(&reader->mesh_paths, statement, "filename");
    if (path && path->index == NO_INDEX) {
        path->index = mesh_add(reader, (Mesh){0}, (MeshDraft){.place = statement->place});
    }
    return path ? path->index : NO_INDEX;
}

static bool mesh_refine(void *context, size_t index, Error *error) {
    const PbrtReader *reader = context;
    Mesh *mesh = &reader->scene->meshes.items[index];
    MeshDraft *draft = &reader->mesh_drafts.items[index];
    return ((!draft->is_cage || loop_subdivide(mesh, draft->levels, error)) &&
            (!draft->patches ||
             patches_append(mesh, draft->patches, draft->patch_count, &draft->layout, error))) ||
           error_wrap(error, draft->place);
}

void meshes_refine(PbrtReader *reader) {
    report_check(
        &reader->report, (Place){0},
        parallel_try(reader->mesh_drafts.count, mesh_refine, reader, &reader->report.cause));
}
