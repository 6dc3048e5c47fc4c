#include "import/pbrt/meshes.h"

#include "import/pbrt/assets.h"
#include "import/pbrt/loop_subdivision.h"
#include "scene/scene_limits.h"

bool triangles_count(Reader *reader, Place place, size_t count) {
    reader->triangle_count += count;
    return reader->triangle_count <= LIMIT_TRIANGLES ||
           report_error(&reader->report, place, "%zu triangles pass the limit of %d",
                        reader->triangle_count, LIMIT_TRIANGLES);
}

uint32_t mesh_add(Reader *reader, Place place, Mesh mesh, PatchLayout patches) {
    Report *report = &reader->report;
    if (!report->failed && report_push(report, place, &reader->mesh_patches, patches) &&
        report_push(report, place, &reader->scene->meshes, mesh)) {
        return (uint32_t)reader->scene->meshes.count - 1;
    }
    mesh_free(&mesh);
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

static bool read_positions(Statement *statement, Mesh *mesh) {
    const Parameter *points = statement_find(statement, "P", TYPE_POINT3);
    if (!points || points->numbers.count == 0 || points->numbers.count % 3 != 0) {
        return statement_error(statement, "a mesh needs \"point3 P\", with three numbers a vertex");
    }
    mesh->vertex_count = (uint32_t)(points->numbers.count / 3);
    mesh->positions = to_floats(statement, points);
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
    const size_t count = listed ? listed->numbers.count : corners;
    const Place place = listed ? listed->place : statement->place;
    if (count == 0 || count % corners != 0 || (!listed && mesh->vertex_count != corners)) {
        report_error(statement->report, place, "a %s needs \"integer indices\", %u for each face",
                     statement->kind, corners);
        return NULL;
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

/* Each triangle will become `pieces`. */
static bool read_triangles(Reader *reader, Statement *statement, size_t pieces, Mesh *mesh) {
    size_t count = 0;
    mesh->indices = read_positions(statement, mesh) ? read_faces(statement, 3, mesh, &count) : NULL;
    mesh->triangle_count = (uint32_t)count;
    return mesh->indices && triangles_count(reader, statement->place, count * pieces);
}

uint32_t make_triangle_mesh(Reader *reader, Statement *statement) {
    Mesh mesh = {0};
    if (read_triangles(reader, statement, 1, &mesh)) {
        read_shading(statement, &mesh);
        read_tangents(statement, &mesh);
    }
    return mesh_add(reader, statement->place, mesh, (PatchLayout){0});
}

uint32_t make_loop_mesh(Reader *reader, Statement *statement) {
    Report *report = statement->report;
    Mesh mesh = {0};
    statement_find(statement, "scheme", TYPE_STRING); /* pbrt reads it and has only one. */
    const int levels = statement_integer(statement, "levels", 3, 0, LIMIT_SUBDIVISION_LEVELS);
    if (read_triangles(reader, statement, (size_t)1 << (2 * levels), &mesh) && !report->failed) {
        report_check(report, statement->place, loop_subdivide(&mesh, levels, &report->cause));
    }
    return mesh_add(reader, statement->place, mesh, (PatchLayout){0});
}

uint32_t make_bilinear_mesh(Reader *reader, Statement *statement) {
    Report *report = statement->report;
    Mesh mesh = {0};
    PatchLayout layout = {0};
    size_t count = 0;
    statement_find(statement, "emissionfilename", TYPE_STRING); /* It only guides sampling. */
    Patch *patches =
        read_positions(statement, &mesh) ? read_faces(statement, 4, &mesh, &count) : NULL;
    if (patches) {
        read_shading(statement, &mesh);
        report_check(report, statement->place,
                     patches_append(&mesh, patches, count, &layout, &report->cause));
        triangles_count(reader, statement->place, mesh.triangle_count);
    }
    free(patches);
    return mesh_add(reader, statement->place, mesh, layout);
}

/* The mesh stays empty until `assets_load`. */
uint32_t make_ply_mesh(Reader *reader, Statement *statement) {
    statement_find(statement, "edgelength", TYPES_NUMBER);
    if (statement_find(statement, "displacement", TYPE_TEXTURE)) {
        statement_warning(statement, "true displacement is not supported: the mesh stays as it is");
    }
    Name *path = asset_name(&reader->mesh_paths, statement, "filename");
    if (path && path->index == NO_INDEX) {
        path->index = mesh_add(reader, statement->place, (Mesh){0}, (PatchLayout){0});
    }
    return path ? path->index : NO_INDEX;
}
