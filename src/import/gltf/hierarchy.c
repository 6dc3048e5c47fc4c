/* The node trees. They are walked without recursion, as a file may nest them to any depth. */
#include "import/gltf/geometry.h"

Matrix matrix_from_parts(const double translation[3], const double rotation[4],
                         const double scale[3]) {
    const double x = rotation[0];
    const double y = rotation[1];
    const double z = rotation[2];
    const double w = rotation[3];
    const double norm = x * x + y * y + z * z + w * w;
    const double s = isnormal(norm) ? 2 / norm : 0;
    const Matrix turned = {{
        {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), translation[0]},
        {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), translation[1]},
        {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), translation[2]},
    }};
    return matrix_multiply(turned, matrix_scaling(scale[0], scale[1], scale[2]));
}

static Matrix node_matrix(Item node) {
    if (item_has(node, "matrix")) {
        double m[16] = {0};
        item_numbers(node, "matrix", m, COUNT_OF(m));
        return (Matrix){
            {{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}};
    }
    double translation[3] = {0, 0, 0};
    double rotation[4] = {0, 0, 0, 1};
    double scale[3] = {1, 1, 1};
    item_numbers(node, "translation", translation, COUNT_OF(translation));
    item_numbers(node, "rotation", rotation, COUNT_OF(rotation));
    item_numbers(node, "scale", scale, COUNT_OF(scale));
    return matrix_from_parts(translation, rotation, scale);
}

static bool parents_link(Item root, size_t count) {
    Node *nodes = root.reader->nodes;
    for (size_t i = 0; i < count; i++) {
        nodes[i].parent = NO_INDEX;
    }
    for (size_t i = 0; i < count; i++) {
        const Item node = item_element(root, "nodes", i);
        for (size_t k = 0; k < item_length(node, "children"); k++) {
            const Item child = item_follow_element(node, "children", k, "nodes");
            if (!child.json) {
                return false;
            }
            if (nodes[child.index].parent != NO_INDEX) {
                return item_fail(child,
                                 "is a child twice over; nodes must form trees, with no cycle");
            }
            nodes[child.index].parent = (uint32_t)i;
        }
    }
    return !root.reader->failed;
}

/* A file with no scenes is a library of parts, and all of them are shown. */
static bool roots_show(Item root, size_t count) {
    const Item scene = item_has(root, "scene") ? item_follow(root, "scene", "scenes")
                                               : item_element(root, "scenes", 0);
    for (size_t i = 0; !scene.json && i < count; i++) {
        root.reader->nodes[i].is_shown = true;
    }
    for (size_t i = 0; i < item_length(scene, "nodes"); i++) {
        const Item node = item_follow_element(scene, "nodes", i, "nodes");
        if (node.json) {
            root.reader->nodes[node.index].is_shown = true;
        }
    }
    return !root.reader->failed;
}

/* Its parent is placed. */
static bool node_place(Item item) {
    Node *node = &item.reader->nodes[item.index];
    node->to_world = node_matrix(item);
    if (node->parent != NO_INDEX) {
        const Node *parent = &item.reader->nodes[node->parent];
        node->to_world = matrix_multiply(parent->to_world, node->to_world);
        node->is_shown |= parent->is_shown;
    }
    node->is_placed = true;
    return model_transform_is_tame(&node->to_world) || item_fail(item, MODEL_BAD_TRANSFORM);
}

/* Climbs to a placed ancestor, and places the nodes on the way back. `chain` holds `count`. */
static bool lineage_place(Item root, uint32_t first, uint32_t *chain, size_t count) {
    const Node *nodes = root.reader->nodes;
    size_t length = 0;
    for (uint32_t at = first; at != NO_INDEX && !nodes[at].is_placed; at = nodes[at].parent) {
        if (length == count) {
            return item_fail(item_element(root, "nodes", at),
                             "is its own ancestor: the nodes form a cycle");
        }
        chain[length++] = at;
    }
    while (length > 0 && node_place(item_element(root, "nodes", chain[--length]))) {
    }
    return !root.reader->failed;
}

bool hierarchy_read(Reader *reader) {
    const Item root = item_root(reader);
    const size_t count = item_length(root, "nodes");
    uint32_t *chain = reader_allocate(reader, count, sizeof *chain);
    bool ok = chain && parents_link(root, count) && roots_show(root, count);
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = lineage_place(root, i, chain, count);
    }
    free(chain);
    return ok;
}
