/* A primitive's triangles: lists, strips and fans, with or without indices. */
#include "import/gltf/geometry.h"
#include "import/gltf/surface.h"
#include "scene/scene_limits.h"

typedef enum Mode {
    MODE_TRIANGLES = 4, /* Points and lines come before it. */
    MODE_STRIP = 5,
    MODE_FAN = 6,
} Mode;

static size_t triangles_in(Mode mode, size_t corners) {
    return corners < 3 ? 0 : mode == MODE_TRIANGLES ? corners / 3 : corners - 2;
}

/* The place of a triangle's corner in the primitive's sequence of vertices. */
static size_t corner_place(Mode mode, size_t triangle, size_t corner) {
    switch (mode) {
    case MODE_STRIP:
        return triangle + (triangle % 2 == 1 && corner > 0 ? 3 - corner : corner);
    case MODE_FAN:
        return corner == 2 ? 0 : triangle + corner + 1;
    default:
        return 3 * triangle + corner;
    }
}

/* `indices` is NULL if the primitive has none. */
static bool triangles_read(Reader *reader, Mode mode, const Accessor *indices, Mesh *mesh) {
    uint32_t *sequence = indices ? accessor_read_indices(indices) : NULL;
    if (sequence && mode == MODE_TRIANGLES) {
        mesh->indices = sequence;
        return true;
    }
    mesh->indices = reader_allocate(reader, mesh->triangle_count, 3 * sizeof *mesh->indices);
    for (size_t i = 0; mesh->indices && i < 3 * (size_t)mesh->triangle_count; i++) {
        const size_t place = corner_place(mode, i / 3, i % 3);
        mesh->indices[i] = sequence ? sequence[place] : (uint32_t)place;
    }
    free(sequence);
    return mesh->indices != NULL;
}

/* Many primitives may index one large pool of vertices, so each keeps only the span that it uses.
 */
static bool vertices_narrow(Vertices *vertices, Mesh *mesh) {
    const size_t corners = 3 * (size_t)mesh->triangle_count;
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    for (size_t i = 0; i < corners; i++) {
        low = mesh->indices[i] < low ? mesh->indices[i] : low;
        high = mesh->indices[i] > high ? mesh->indices[i] : high;
    }
    if (high >= vertices->total) {
        return item_fail(vertices->primitive, "index %u is out of range: there are %zu vertices",
                         high, vertices->total);
    }
    for (size_t i = 0; i < corners; i++) {
        mesh->indices[i] -= low;
    }
    vertices->range = (Range){low, (size_t)high - low + 1};
    mesh->vertex_count = (uint32_t)vertices->range.count;
    return true;
}

static bool total_raise(Item item, uint64_t *total, size_t count, int limit, const char *things) {
    *total += count;
    return *total <= (uint64_t)limit ||
           item_fail(item, "there are more %s than the limit of %d", things, limit);
}

/* Leaves `mesh` empty if there are no triangles. */
static bool topology_read(Vertices *vertices, Mode mode, Mesh *mesh) {
    const Item primitive = vertices->primitive;
    Reader *reader = primitive.reader;
    const bool indexed = item_has(primitive, "indices");
    Accessor positions;
    Accessor indices;
    if (!accessor_open(item_child(primitive, "attributes"), "POSITION", 3, 3, &positions) ||
        !accessor_check_backed(&positions) ||
        (indexed && !(accessor_open(primitive, "indices", 1, 1, &indices) &&
                      accessor_check_backed(&indices)))) {
        return false;
    }
    vertices->total = positions.dense.count;
    const size_t count = triangles_in(mode, indexed ? indices.dense.count : vertices->total);
    if (!total_raise(primitive, &reader->triangle_count, count, LIMIT_TRIANGLES, "triangles")) {
        return false;
    }
    mesh->triangle_count = (uint32_t)count;
    return count == 0 || (triangles_read(reader, mode, indexed ? &indices : NULL, mesh) &&
                          vertices_narrow(vertices, mesh) &&
                          total_raise(primitive, &reader->vertex_count, vertices->range.count,
                                      LIMIT_VERTICES, "vertices"));
}

/* The scene takes over `mesh`, which is left empty. */
static bool shape_add(const Vertices *vertices, Mesh *mesh) {
    Reader *reader = vertices->primitive.reader;
    Surface *surface = surface_get(item_follow(vertices->primitive, "material", "materials"));
    if (!surface || !vertices_read(vertices, surface, mesh)) {
        return false;
    }
    Shape shape = surface_shape(reader, surface, mesh->colours != NULL);
    shape.transform = vertices->pose->transform;
    shape.object = vertices->pose->object;
    shape.mesh = (uint32_t)reader->scene->meshes.count;
    if (!reader_push(reader, &reader->scene->meshes, *mesh)) {
        return false;
    }
    *mesh = (Mesh){0};
    return reader_push(reader, &reader->scene->shapes, shape);
}

bool primitive_add(Item primitive, const Pose *pose) {
    const uint64_t mode = item_whole(primitive, "mode", MODE_TRIANGLES);
    if (mode > MODE_FAN) {
        return item_fail(primitive, "\"mode\" must be from 0 to %d", MODE_FAN);
    }
    if (mode < MODE_TRIANGLES) {
        return item_warn(primitive, MODEL_NO_LINES);
    }
    if (!item_has(item_child(primitive, "attributes"), "POSITION")) {
        return item_warn(primitive, "a primitive with no positions is left out");
    }
    Vertices vertices = {.primitive = primitive, .pose = pose};
    Mesh mesh = {0};
    const bool ok = topology_read(&vertices, (Mode)mode, &mesh) &&
                    (mesh.triangle_count == 0 || shape_add(&vertices, &mesh));
    mesh_free(&mesh);
    return ok;
}
