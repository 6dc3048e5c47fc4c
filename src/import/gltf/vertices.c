/* Vertex attributes, in the default pose. Only those that the material reads are kept. */
#include <inttypes.h>

#include "import/gltf/geometry.h"

/* Returns the accessor's own width through `given_width`. */
static float *values_read(const Vertices *vertices, Item owner, const char *name, int least_width,
                          int width, int *given_width) {
    Accessor accessor;
    if (!item_has(owner, name) || !accessor_open(owner, name, least_width, width, &accessor)) {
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
    *given_width = accessor.width;
    return values;
}

static void morphs_apply(const Vertices *vertices, const char *name, int width, float *values) {
    const Item weighted = vertices->pose->weighted;
    const size_t count = item_length(weighted, "weights");
    double *weights = reader_allocate(weighted.reader, count, sizeof *weights);
    if (!weights) {
        return;
    }
    item_numbers(weighted, "weights", weights, count);
    for (size_t target = 0; target < count; target++) {
        int given_width = 0;
        float *offsets =
            weights[target] == 0
                ? NULL
                : values_read(vertices, item_element(vertices->primitive, "targets", target), name,
                              2, width, &given_width);
        for (size_t i = 0; offsets && i < vertices->range.count * width; i++) {
            values[i] += (float)weights[target] * offsets[i];
        }
        free(offsets);
    }
    free(weights);
}

float *attribute_read(const Vertices *vertices, const char *name, int least_width, int width) {
    int given_width = width;
    float *values = values_read(vertices, item_child(vertices->primitive, "attributes"), name,
                                least_width, width, &given_width);
    for (size_t i = 0; values && given_width < width && i < vertices->range.count; i++) {
        values[i * width + given_width] = 1.0f;
    }
    if (values) {
        morphs_apply(vertices, name, width, values);
    }
    return values;
}

static Vec2 *uvs_read(const Vertices *vertices, uint64_t set) {
    char name[sizeof "TEXCOORD_18446744073709551615"];
    (void)snprintf(name, sizeof name, "TEXCOORD_%" PRIu64, set);
    Vec2 *uvs = (Vec2 *)attribute_read(vertices, name, 2, 2);
    for (size_t i = 0; uvs && i < vertices->range.count; i++) {
        uvs[i].y = 1.0f - uvs[i].y;
    }
    return uvs;
}

static VertexColour *colours_read(const Vertices *vertices) {
    float *values = attribute_read(vertices, "COLOR_0", 3, 4);
    for (size_t i = 0; values && i < 4 * vertices->range.count; i++) {
        values[i] = saturate_float(values[i]);
    }
    return (VertexColour *)values;
}

bool vertices_read(const Vertices *vertices, const Surface *surface, Mesh *mesh) {
    const UvSets *sets = &surface->uv_sets;
    mesh->positions = (Vec3 *)attribute_read(vertices, "POSITION", 3, 3);
    mesh->normals = (Vec3 *)attribute_read(vertices, "NORMAL", 3, 3);
    if (mesh->normals && surface->has_normal_map) {
        mesh->tangents = (Tangent *)attribute_read(vertices, "TANGENT", 3, 4);
    }
    mesh->uvs = sets->count > 0 ? uvs_read(vertices, sets->numbers[0]) : NULL;
    mesh->second_uvs = sets->count > 1 ? uvs_read(vertices, sets->numbers[1]) : NULL;
    mesh->colours = colours_read(vertices);
    return mesh->positions && !vertices->primitive.reader->failed &&
           (!vertices->pose->joints || skin_apply(vertices, mesh)) &&
           (model_mesh_settle(mesh) || item_fail(vertices->primitive, MODEL_BAD_POSITION));
}
