/* The node trees. They are walked without recursion, as a file may nest them to any depth. */
#include "import/gltf/geometry.h"

static RigNode node_read(Item node) {
    if (item_has(node, "matrix")) {
        double m[16] = {0};
        item_numbers(node, "matrix", m, COUNT_OF(m));
        const Matrix matrix = {
            {{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}};
        return (RigNode){.matrix = matrix, .has_matrix = true, .parent = NO_INDEX};
    }
    TransformParts parts = transform_parts_identity();
    item_numbers(node, "translation", parts.translation, COUNT_OF(parts.translation));
    item_numbers(node, "rotation", parts.rotation, COUNT_OF(parts.rotation));
    item_numbers(node, "scale", parts.scale, COUNT_OF(parts.scale));
    return (RigNode){.parts = parts, .parent = NO_INDEX};
}

static bool parents_link(Item root, size_t count) {
    GltfNode *nodes = root.reader->nodes;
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
        root.reader->nodes[i].is_in_scene = true;
    }
    for (size_t i = 0; i < item_length(scene, "nodes"); i++) {
        const Item node = item_follow_element(scene, "nodes", i, "nodes");
        if (node.json) {
            root.reader->nodes[node.index].is_in_scene = true;
        }
    }
    return !root.reader->failed;
}

/* Its parent is placed. */
static bool node_place(Item item) {
    GltfReader *reader = item.reader;
    RigPose *rest = &reader->scene->rig->rest;
    GltfNode *node = &reader->nodes[item.index];
    RigNode rigged = node_read(item);
    const Item visibility = item_extension(item, "KHR_node_visibility");
    node->to_world = rig_node_matrix(&rigged);
    node->is_hidden = item_has(visibility, "visible") && !item_flag(visibility, "visible");
    if (node->parent != NO_INDEX) {
        const GltfNode *parent = &reader->nodes[node->parent];
        rigged.parent = parent->rig_node;
        node->to_world = matrix_multiply(parent->to_world, node->to_world);
        node->is_in_scene |= parent->is_in_scene;
        node->is_hidden |= parent->is_hidden;
    }
    node->is_placed = true;
    node->rig_node = (uint32_t)rest->nodes.count;
    return (model_transform_is_tame(&node->to_world) || item_fail(item, MODEL_BAD_TRANSFORM)) &&
           reader_push(reader, &rest->nodes, rigged);
}

/* Climbs to a placed ancestor, and places the nodes on the way back. `chain` holds `count`. */
static bool lineage_place(Item root, uint32_t first, uint32_t *chain, size_t count) {
    const GltfNode *nodes = root.reader->nodes;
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

bool hierarchy_read(GltfReader *reader) {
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

RigNode *node_in_rig(Item node) {
    return &node.reader->scene->rig->rest.nodes.items[node.reader->nodes[node.index].rig_node];
}

Item node_mesh(Item node) {
    return node_is_shown(&node.reader->nodes[node.index]) ? item_follow(node, "mesh", "meshes")
                                                          : (Item){.reader = node.reader};
}

bool node_weights_read(Item node) {
    GltfReader *reader = node.reader;
    const Item mesh = node_mesh(node);
    RigNode *rigged = node_in_rig(node);
    if (!mesh.json || rigged->weight_count > 0) {
        return !reader->failed;
    }
    const Item weighted = item_has(node, "weights") ? node : mesh;
    const size_t given = item_length(weighted, "weights");
    const size_t targets = item_length(item_element(mesh, "primitives", 0), "targets");
    const size_t count = targets > 0 ? targets : given;
    const size_t room = given > count ? given : count;
    RigPose *rest = &reader->scene->rig->rest;
    if (count == 0 || !item_spend(node, room * sizeof(double)) ||
        !reader_check(reader,
                      array_reserve(&rest->weights, rest->weights.count + room, reader->error))) {
        return !reader->failed;
    }
    rigged->first_weight = (uint32_t)rest->weights.count;
    rigged->weight_count = (uint32_t)count;
    rest->weights.count += count;
    double *weights = rest->weights.items + rigged->first_weight;
    memset(weights, 0, count * sizeof *weights);
    item_numbers(weighted, "weights", weights, given);
    return !reader->failed;
}
