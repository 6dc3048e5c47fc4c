/* A primitive's triangles: lists, strips and fans, with or without indices. */
#include "import/gltf/compression.h"
#include "import/gltf/geometry.h"
#include "import/gltf/surface.h"
#include "scene/scene_limits.h"

typedef enum PrimitiveMode {
    MODE_TRIANGLES = 4, /* Points and lines come before it. */
    MODE_STRIP = 5,
    MODE_FAN = 6,
} PrimitiveMode;

static size_t triangles_in(PrimitiveMode mode, size_t corners) {
    return corners < 3 ? 0 : mode == MODE_TRIANGLES ? corners / 3 : corners - 2;
}

/* The place of a triangle's corner in the primitive's sequence of vertices. */
static size_t corner_place(PrimitiveMode mode, size_t triangle, size_t corner) {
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
static bool triangles_read(GltfReader *reader, PrimitiveMode mode, const Accessor *indices,
                           Mesh *mesh) {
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
static bool vertices_narrow(PrimitiveVertices *vertices, Mesh *mesh) {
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
    vertices->range = (ElementRange){low, (size_t)high - low + 1};
    mesh->vertex_count = (uint32_t)vertices->range.count;
    return true;
}

static bool total_raise(Item item, uint64_t *total, size_t count, int limit, const char *things) {
    *total += count;
    return *total <= (uint64_t)limit ||
           item_fail(item, "there are more %s than the limit of %d", things, limit);
}

static bool triangles_count(Item primitive, size_t count, Mesh *mesh) {
    mesh->triangle_count = (uint32_t)count;
    return total_raise(primitive, &primitive.reader->triangle_count, count, LIMIT_TRIANGLES,
                       "triangles");
}

static bool plain_topology_read(PrimitiveVertices *vertices, PrimitiveMode mode, Mesh *mesh) {
    const Item primitive = vertices->primitive;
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
    return triangles_count(primitive, count, mesh) &&
           (count == 0 || triangles_read(primitive.reader, mode, indexed ? &indices : NULL, mesh));
}

/* A stream holds a list of triangles, whatever the primitive's mode. */
static bool draco_topology_read(PrimitiveVertices *vertices, const DracoMesh *packed, Mesh *mesh) {
    vertices->total = draco_vertex_count(packed);
    if (triangles_count(vertices->primitive, draco_triangle_count(packed), mesh)) {
        mesh->indices = reader_allocate(vertices->primitive.reader, mesh->triangle_count,
                                        3 * sizeof *mesh->indices);
    }
    if (mesh->indices) {
        draco_read_indices(packed, mesh->indices);
    }
    return mesh->indices != NULL;
}

/* Leaves `mesh` with no triangles if there are none. */
static bool topology_read(PrimitiveVertices *vertices, PrimitiveMode mode, Mesh *mesh) {
    const Item primitive = vertices->primitive;
    const DracoMesh *packed = draco_get(primitive);
    if (packed ? !draco_topology_read(vertices, packed, mesh)
               : !plain_topology_read(vertices, mode, mesh)) {
        return false;
    }
    return mesh->triangle_count == 0 ||
           (vertices_narrow(vertices, mesh) &&
            total_raise(primitive, &primitive.reader->vertex_count, vertices->range.count,
                        LIMIT_VERTICES, "vertices"));
}

/* The scene takes over `mesh`, which is left empty. */
static bool shape_add(PrimitiveVertices *vertices, const MeshMount *mount, Mesh *mesh) {
    GltfReader *reader = vertices->primitive.reader;
    GltfSurface *surface = surface_get(variant_material(vertices->primitive));
    if (!surface) {
        return false;
    }
    vertices->uv_sets = surface->uv_sets;
    if (!vertices_read(vertices, surface->needs_tangents, mesh)) {
        return false;
    }
    const bool in_object = mount->object != NO_INDEX;
    RigShape hung = {.shape = surface_shape(reader, surface, mesh->colours != NULL),
                     .node = in_object ? NO_INDEX : reader->nodes[mount->node.index].rig_node,
                     .is_skinned = mount->skin != NULL};
    hung.shape.object = mount->object;
    hung.shape.label = mount->label;
    hung.shape.mesh = (uint32_t)reader->scene->meshes.count;
    if (!reader_push(reader, &reader->scene->meshes, *mesh)) {
        return false;
    }
    *mesh = (Mesh){0};
    return deformation_read(vertices, mount, hung.shape.mesh) &&
           reader_push(reader, &reader->scene->rig->shapes, hung);
}

bool primitive_enlist(Item primitive) {
    return item_whole(primitive, "mode", MODE_TRIANGLES) < MODE_TRIANGLES ||
           draco_enlist(primitive);
}

bool primitive_add(Item primitive, const MeshMount *mount) {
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
    PrimitiveVertices vertices = {.primitive = primitive};
    Mesh mesh = {0};
    const bool ok = topology_read(&vertices, (PrimitiveMode)mode, &mesh) &&
                    (mesh.triangle_count == 0 || shape_add(&vertices, mount, &mesh));
    mesh_free(&mesh);
    return ok;
}
