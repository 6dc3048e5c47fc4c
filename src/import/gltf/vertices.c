/* Vertex attributes. Only those that the material reads are kept. */
#include <inttypes.h>

#include "import/gltf/compression.h"
#include "import/gltf/geometry.h"

static bool attribute_open(Item primitive, Item owner, const char *name, int least_width, int width,
                           Accessor *accessor) {
    const bool is_packed = owner.json == item_child(primitive, "attributes").json &&
                           item_has(item_child(draco_packing(primitive), "attributes"), name);
    return is_packed ? accessor_open_draco(primitive, name, least_width, width, accessor)
                     : accessor_open(owner, name, least_width, width, accessor);
}

float *attribute_read(const PrimitiveVertices *vertices, Item owner, const char *name,
                      int least_width, int width, float fill) {
    Accessor accessor;
    if (!item_has(owner, name) ||
        !attribute_open(vertices->primitive, owner, name, least_width, width, &accessor)) {
        return NULL;
    }
    if (accessor.dense.count != vertices->total) {
        item_report(accessor.item, "has %zu elements of %s, for %zu vertices", accessor.dense.count,
                    name, vertices->total);
    }
    float *values = reader_allocate(owner.reader, vertices->range.count, width * sizeof *values);
    if (values) {
        accessor_read(&accessor, vertices->range, width, values);
    }
    for (size_t i = 0; values && accessor.width < width && i < vertices->range.count; i++) {
        values[i * width + accessor.width] = fill;
    }
    return values;
}

/* The mesh's v runs upwards, against glTF's. `one` is 1 for a value, and 0 for an offset. */
static float *uvs_read(const PrimitiveVertices *vertices, Item owner, int slot, float one) {
    if (slot >= vertices->uv_sets.count) {
        return NULL;
    }
    char name[sizeof "TEXCOORD_18446744073709551615"];
    (void)snprintf(name, sizeof name, "TEXCOORD_%" PRIu64, vertices->uv_sets.numbers[slot]);
    float *uvs = attribute_read(vertices, owner, name, 2, 2, one);
    for (size_t i = 0; uvs && i < vertices->range.count; i++) {
        uvs[2 * i + 1] = one - uvs[2 * i + 1];
    }
    return uvs;
}

static float *values_read(const PrimitiveVertices *vertices, Item owner, VertexAttribute attribute,
                          float one) {
    static const char *const NAMES[VERTEX_ATTRIBUTE_COUNT] = {[VERTEX_POSITION] = "POSITION",
                                                              [VERTEX_NORMAL] = "NORMAL",
                                                              [VERTEX_TANGENT] = "TANGENT",
                                                              [VERTEX_COLOUR] = "COLOR_0"};
    return NAMES[attribute] ? attribute_read(vertices, owner, NAMES[attribute], 3,
                                             vertex_attribute_width(attribute), one)
                            : uvs_read(vertices, owner, attribute == VERTEX_SECOND_UV, one);
}

float *offsets_read(const PrimitiveVertices *vertices, Item target, VertexAttribute attribute) {
    return values_read(vertices, target, attribute, 0.0f);
}

bool vertices_read(const PrimitiveVertices *vertices, bool needs_tangents, Mesh *mesh) {
    const Item attributes = item_child(vertices->primitive, "attributes");
    mesh->positions = (Vec3 *)values_read(vertices, attributes, VERTEX_POSITION, 1.0f);
    mesh->normals = (Vec3 *)values_read(vertices, attributes, VERTEX_NORMAL, 1.0f);
    if (mesh->normals && needs_tangents) {
        mesh->tangents = (Tangent *)values_read(vertices, attributes, VERTEX_TANGENT, 1.0f);
    }
    mesh->uvs = (Vec2 *)values_read(vertices, attributes, VERTEX_UV, 1.0f);
    mesh->second_uvs = (Vec2 *)values_read(vertices, attributes, VERTEX_SECOND_UV, 1.0f);
    float *colours = values_read(vertices, attributes, VERTEX_COLOUR, 1.0f);
    for (size_t i = 0; colours && i < 4 * vertices->range.count; i++) {
        colours[i] = saturate_float(colours[i]);
    }
    mesh->colours = (VertexColour *)colours;
    return mesh->positions && !attributes.reader->failed;
}
