/* Puts meshes in the world. One that several nodes show unchanged is stored once, as an object,
 * and so is one that EXT_mesh_gpu_instancing repeats. */
#include "import/gltf/geometry.h"
#include "scene/scene_limits.h"

#define INSTANCING "EXT_mesh_gpu_instancing"

typedef struct MeshUse {
    size_t nodes; /* That could share it. */
    bool has_object;
    uint32_t object;
} MeshUse;

static bool mesh_add(Item mesh, const Pose *pose) {
    for (size_t i = 0; i < item_length(mesh, "primitives"); i++) {
        if (!primitive_add(item_element(mesh, "primitives", i), pose)) {
            return false;
        }
    }
    return !mesh.reader->failed;
}

static bool object_add(Item mesh, Item weighted, uint32_t *object) {
    *object = mesh.reader->scene->object_count++;
    const Pose pose = {.transform = affine_identity(), .object = *object, .weighted = weighted};
    return mesh_add(mesh, &pose);
}

static bool instance_add(Item node, Matrix to_world, uint32_t object) {
    const Instance instance = {.to_world = matrix_to_affine(to_world), .object = object};
    if (!model_transform_is_tame(&to_world)) {
        return item_fail(node, MODEL_BAD_TRANSFORM);
    }
    if (model_transform_is_collapsed(&instance.to_world)) {
        return !node.reader->failed;
    }
    return model_transform_is_invertible(&instance.to_world)
               ? reader_push(node.reader, &node.reader->scene->instances, instance)
               : item_warn(node, "an instance that is scaled flat is left out");
}

static void part_read(const Accessor *accessor, const float *values, size_t index, double *part) {
    for (int i = 0; values && i < accessor->width; i++) {
        part[i] = values[index * accessor->width + i];
    }
}

enum {
    PART_COUNT = 3
};

/* Leaves the accessor of an absent part zeroed. */
static bool parts_open(Item attributes, Accessor parts[PART_COUNT], size_t *count) {
    static const char *const NAMES[PART_COUNT] = {"TRANSLATION", "ROTATION", "SCALE"};
    static const int WIDTHS[PART_COUNT] = {3, 4, 3};
    *count = 0;
    for (int i = 0; i < PART_COUNT; i++) {
        if (!item_has(attributes, NAMES[i])) {
            continue;
        }
        if (!accessor_open(attributes, NAMES[i], WIDTHS[i], WIDTHS[i], &parts[i]) ||
            !accessor_check_backed(&parts[i])) {
            return false;
        }
        if (*count > 0 && parts[i].dense.count != *count) {
            return item_fail(attributes, "its instance attributes differ in count");
        }
        *count = parts[i].dense.count;
    }
    return attributes.reader->scene->instances.count + *count <= LIMIT_INSTANCES ||
           item_fail(attributes, "there are more instances than the limit of %d", LIMIT_INSTANCES);
}

static bool instances_add(Item node, Item attributes, uint32_t object) {
    Reader *reader = node.reader;
    Accessor parts[PART_COUNT] = {0};
    size_t count = 0;
    if (!parts_open(attributes, parts, &count)) {
        return false;
    }
    float *values[PART_COUNT] = {0};
    for (int i = 0; i < PART_COUNT; i++) {
        if (parts[i].dense.count > 0) {
            values[i] = reader_allocate(reader, count, parts[i].width * sizeof(float));
        }
        if (values[i]) {
            accessor_read(&parts[i], (Range){0, count}, parts[i].width, values[i]);
        }
    }
    for (size_t k = 0; k < count && !reader->failed; k++) {
        double read[PART_COUNT][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (int i = 0; i < PART_COUNT; i++) {
            part_read(&parts[i], values[i], k, read[i]);
        }
        const Matrix own = matrix_from_parts(read[0], read[1], read[2]);
        instance_add(node, matrix_multiply(reader->nodes[node.index].to_world, own), object);
    }
    for (int i = 0; i < PART_COUNT; i++) {
        free(values[i]);
    }
    return !reader->failed;
}

static bool node_can_share(Item node) {
    const Affine transform = matrix_to_affine(node.reader->nodes[node.index].to_world);
    return !item_has(node, "skin") && !item_has(node, "weights") &&
           model_transform_is_invertible(&transform);
}

/* The joints alone place a skinned mesh. */
static bool skinned_add(Item node, Item mesh, Item weighted) {
    Pose pose = {.transform = affine_identity(), .object = NO_INDEX, .weighted = weighted};
    const bool ok = skin_read(item_follow(node, "skin", "skins"), &pose) && mesh_add(mesh, &pose);
    free(pose.joints);
    return ok;
}

static bool node_add(Item node, Item mesh, MeshUse *use) {
    const Matrix to_world = node.reader->nodes[node.index].to_world;
    const Item weighted = item_has(node, "weights") ? node : mesh;
    const Item repeats = item_child(item_extension(node, INSTANCING), "attributes");
    if (item_has(node, "skin")) {
        return skinned_add(node, mesh, weighted);
    }
    uint32_t object = NO_INDEX;
    if (node_can_share(node) && use->nodes > 1) {
        use->has_object = use->has_object || object_add(mesh, mesh, &use->object);
        object = use->object;
    } else if (repeats.json) {
        object_add(mesh, weighted, &object);
    } else {
        const Pose pose = {
            .transform = matrix_to_affine(to_world), .object = NO_INDEX, .weighted = weighted};
        return model_transform_is_collapsed(&pose.transform) || mesh_add(mesh, &pose);
    }
    return repeats.json ? instances_add(node, repeats, object)
                        : instance_add(node, to_world, object);
}

/* Absent if the node is not shown. */
static Item node_mesh(Item node) {
    return node.reader->nodes[node.index].is_shown ? item_follow(node, "mesh", "meshes")
                                                   : (Item){.reader = node.reader};
}

bool meshes_place(Reader *reader) {
    const Item root = item_root(reader);
    const size_t count = item_length(root, "nodes");
    MeshUse *uses = reader_allocate(reader, item_length(root, "meshes"), sizeof *uses);
    for (size_t i = 0; uses && i < count; i++) {
        const Item node = item_element(root, "nodes", i);
        const Item mesh = node_mesh(node);
        if (mesh.json) {
            uses[mesh.index].nodes += node_can_share(node);
        }
    }
    for (size_t i = 0; uses && i < count && !reader->failed; i++) {
        const Item node = item_element(root, "nodes", i);
        const Item mesh = node_mesh(node);
        if (mesh.json) {
            node_add(node, mesh, &uses[mesh.index]);
        }
    }
    free(uses);
    return !reader->failed;
}
