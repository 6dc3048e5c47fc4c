#include "import/ply.h"

#include "import/ply_vertices.h"
#include "import/polygon.h"
#include "scene/scene_limits.h"

typedef struct PlyReader {
    PlyCursor cursor;
    Mesh *mesh;
    ARRAY(uint32_t) indices;
    /* Faces with more corners wait for the positions: each is a count and then its corners. */
    ARRAY(uint32_t) polygons;
    ARRAY(Patch) patches;
    Error *error;
} PlyReader;

/* Takes the usual faces, a byte of 3 and three native indices in range, and returns how many. */
static size_t read_plain_triangles(PlyReader *reader, size_t most) {
    const size_t face_size = 1 + 3 * sizeof(uint32_t);
    const size_t whole_faces = (size_t)(reader->cursor.end - reader->cursor.at) / face_size;
    const uint32_t limit = reader->mesh->vertex_count;
    const char *at = reader->cursor.at;
    uint32_t *to = reader->indices.items + reader->indices.count;
    size_t count = 0;
    for (; count < most && count < whole_faces && *at == 3; count++, at += face_size, to += 3) {
        memcpy(to, at + 1, 3 * sizeof *to);
        if (to[0] >= limit || to[1] >= limit || to[2] >= limit) {
            break;
        }
    }
    reader->cursor.at = at;
    reader->indices.count += 3 * count;
    return count;
}

static bool read_corners(PlyReader *reader, const PlyProperty *list) {
    uint32_t count = 0;
    bool ok = ply_index_read(&reader->cursor, list->count_type, "corner count",
                             POLYGON_MAX_CORNERS + 1, &count, reader->error) &&
              (count <= 3 || array_push(&reader->polygons, count, reader->error));
    for (uint32_t i = 0; ok && i < count; i++) {
        uint32_t index = 0;
        ok = ply_index_read(&reader->cursor, list->type, "vertex index", reader->mesh->vertex_count,
                            &index, reader->error) &&
             (count != 3 || array_push(&reader->indices, index, reader->error)) &&
             (count <= 3 || array_push(&reader->polygons, index, reader->error));
    }
    return ok;
}

static const PlyProperty *find_corner_list(const PlyElement *faces) {
    for (int i = 0; i < faces->property_count; i++) {
        const PlyProperty *property = &faces->properties[i];
        if (property->is_list && (ply_word_is(property->name, "vertex_indices") ||
                                  ply_word_is(property->name, "vertex_index"))) {
            return property;
        }
    }
    return NULL;
}

/* Reads `corners` and skips every other property. */
static bool read_record(PlyReader *reader, const PlyElement *element, const PlyProperty *corners) {
    bool ok = true;
    for (int i = 0; ok && i < element->property_count; i++) {
        const PlyProperty *property = &element->properties[i];
        ok = property == corners ? read_corners(reader, property)
                                 : ply_property_skip(&reader->cursor, property, reader->error);
    }
    return ok;
}

static bool read_faces(PlyReader *reader, const PlyElement *faces) {
    const PlyProperty *corners = find_corner_list(faces);
    if (!corners) {
        return error_set(reader->error, STATUS_BAD_INPUT, "its faces have no vertex_indices");
    }
    const bool plain = reader->cursor.encoding == PLY_NATIVE && faces->property_count == 1 &&
                       corners->count_type == PLY_UINT8 &&
                       (corners->type == PLY_INT32 || corners->type == PLY_UINT32);
    bool ok = array_reserve(&reader->indices, 3 * faces->count, reader->error);
    for (size_t i = 0; ok && i < faces->count; i++) {
        i += plain ? read_plain_triangles(reader, faces->count - i) : 0;
        ok = i == faces->count || read_record(reader, faces, corners);
    }
    return ok;
}

static bool skip_element(PlyReader *reader, const PlyElement *element) {
    bool ok = true;
    for (size_t i = 0; ok && element->property_count > 0 && i < element->count; i++) {
        ok = read_record(reader, element, NULL);
    }
    return ok;
}

static bool add_polygon(PlyReader *reader, uint32_t *corners, uint32_t count) {
    const Vec3 *positions = reader->mesh->positions;
    if (count == 4 && polygon_is_convex(positions, corners, count)) {
        const Patch patch = {{corners[0], corners[1], corners[3], corners[2]}};
        return array_push(&reader->patches, patch, reader->error);
    }
    const size_t total = reader->indices.count + 3 * (size_t)(count - 2);
    if (total > 3 * (size_t)LIMIT_TRIANGLES) {
        return error_set(reader->error, STATUS_BAD_INPUT, "passes the limit of %d triangles",
                         LIMIT_TRIANGLES);
    }
    if (!array_reserve(&reader->indices, total, reader->error)) {
        return false;
    }
    polygon_triangulate(positions, corners, count, &reader->indices.items[reader->indices.count]);
    reader->indices.count = total;
    return true;
}

static const PlyElement *find_element(const PlyHeader *header, const char *name, size_t limit,
                                      Error *error) {
    for (int i = 0; i < header->element_count; i++) {
        const PlyElement *element = &header->elements[i];
        if (ply_word_is(element->name, name) && element->count > limit) {
            error_format(error, STATUS_BAD_INPUT, "its %s count of %zu passes the limit of %zu",
                         name, element->count, limit);
            return NULL;
        }
        if (ply_word_is(element->name, name) && element->count > 0) {
            return element;
        }
    }
    error_format(error, STATUS_BAD_INPUT, "is no mesh: it has no %s", name);
    return NULL;
}

static bool read_elements(PlyReader *reader, const PlyHeader *header) {
    const PlyElement *vertices = find_element(header, "vertex", LIMIT_VERTICES, reader->error);
    const PlyElement *faces =
        vertices ? find_element(header, "face", LIMIT_TRIANGLES, reader->error) : NULL;
    bool ok = faces && ply_vertices_allocate(vertices, reader->mesh, reader->error);
    for (int i = 0; ok && i < header->element_count; i++) {
        const PlyElement *element = &header->elements[i];
        ok = element == vertices
                 ? ply_vertices_read(&reader->cursor, element, reader->mesh, reader->error)
             : element == faces ? read_faces(reader, element)
                                : skip_element(reader, element);
    }
    for (size_t at = 0; ok && at < reader->polygons.count; at += 1 + reader->polygons.items[at]) {
        ok = add_polygon(reader, &reader->polygons.items[at + 1], reader->polygons.items[at]);
    }
    return ok && (reader->indices.count + reader->patches.count > 0 ||
                  error_set(reader->error, STATUS_BAD_INPUT, "has no face with three corners"));
}

bool ply_decode(const char *name, const void *bytes, size_t size, Mesh *mesh, PatchLayout *patches,
                Error *error) {
    PlyReader reader = {
        .cursor = {bytes, (const char *)bytes + size, PLY_TEXT}, .mesh = mesh, .error = error};
    PlyHeader header;
    *mesh = (Mesh){0};
    bool ok = ply_header_read(&reader.cursor, &header, error) && read_elements(&reader, &header);
    mesh->indices = reader.indices.items;
    mesh->triangle_count = (uint32_t)(reader.indices.count / 3);
    ok = ok && patches_append(mesh, reader.patches.items, reader.patches.count, patches, error);
    array_free(&reader.polygons);
    array_free(&reader.patches);
    if (!ok) {
        mesh_free(mesh);
        return error_wrap(error, ((Place){name, 0}));
    }
    return true;
}

bool ply_read(InputLog *inputs, const char *path, Mesh *mesh, PatchLayout *patches, Error *error) {
    Bytes bytes = {0};
    *mesh = (Mesh){0};
    const bool ok = input_log_read(inputs, path, &bytes, error) &&
                    ply_decode(path, bytes.data, bytes.size, mesh, patches, error);
    free(bytes.data);
    return ok;
}
