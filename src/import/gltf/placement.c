/* Puts meshes in the world. One that several nodes show unchanged is stored once, as an object,
 * and so is one that EXT_mesh_gpu_instancing repeats. */
#include "import/gltf/compression.h"
#include "import/gltf/geometry.h"
#include "scene/scene_limits.h"

#define INSTANCING "EXT_mesh_gpu_instancing"

typedef struct SharedMesh {
    size_t nodes; /* That could share it. */
    bool is_enlisted, has_object;
    uint32_t object;
} SharedMesh;

static bool mesh_add(Item mesh, const MeshMount *mount) {
    const size_t first_shape = mesh.reader->scene->rig->shapes.count;
    bool has_draco = false;
    for (size_t i = 0; i < item_length(mesh, "primitives"); i++) {
        const Item primitive = item_element(mesh, "primitives", i);
        has_draco |= draco_packing(primitive).json != NULL;
        if (!primitive_add(primitive, mount)) {
            return false;
        }
    }
    return has_draco ? linings_part(mesh.reader, first_shape) : !mesh.reader->failed;
}

static bool object_add(Item node, Item mesh, uint32_t *object) {
    *object = mesh.reader->scene->object_count++;
    return mesh_add(mesh, &(MeshMount){.node = node, .object = *object});
}

/* `to_world` is where it stands at rest. */
static bool instance_add(Item node, Matrix to_world, RigInstance instance) {
    if (!model_transform_is_tame(&to_world)) {
        return item_fail(node, MODEL_BAD_TRANSFORM);
    }
    const Affine placed = matrix_to_affine(to_world);
    if (!model_transform_is_invertible(&placed) && !model_transform_is_collapsed(&placed)) {
        (void)item_warn(node, "an instance that is scaled flat is left out");
    }
    return reader_push(node.reader, &node.reader->scene->rig->instances, instance);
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
    return attributes.reader->scene->rig->instances.count + *count <= LIMIT_INSTANCES ||
           item_fail(attributes, "there are more instances than the limit of %d", LIMIT_INSTANCES);
}

/* Each copy of `instance` gets a node of its own in the rig. */
static bool instances_add(Item node, Item attributes, RigInstance instance) {
    GltfReader *reader = node.reader;
    RigPose *rest = &reader->scene->rig->rest;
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
            accessor_read(&parts[i], (ElementRange){0, count}, parts[i].width, values[i]);
        }
    }
    for (size_t k = 0; k < count && !reader->failed; k++) {
        RigNode own = {.parts = transform_parts_identity(),
                       .parent = reader->nodes[node.index].rig_node};
        part_read(&parts[0], values[0], k, own.parts.translation);
        part_read(&parts[1], values[1], k, own.parts.rotation);
        part_read(&parts[2], values[2], k, own.parts.scale);
        instance.node = (uint32_t)rest->nodes.count;
        if (reader_push(reader, &rest->nodes, own)) {
            const Matrix *outer = &reader->nodes[node.index].to_world;
            instance_add(node, matrix_multiply(*outer, rig_node_matrix(&own)), instance);
        }
    }
    for (int i = 0; i < PART_COUNT; i++) {
        free(values[i]);
    }
    return !reader->failed;
}

static bool node_can_share(Item node) {
    const GltfNode *read = &node.reader->nodes[node.index];
    const Affine transform = matrix_to_affine(read->to_world);
    return !item_has(node, "skin") && !item_has(node, "weights") && !read->has_animated_weights &&
           model_transform_is_invertible(&transform);
}

static uint32_t label_add(Item node, Item mesh) {
    GltfReader *reader = node.reader;
    const char *name = item_name(node, item_name(mesh, NULL));
    const uint32_t label = reader->failed ? 0 : scene_add_label(reader->scene, name, reader->error);
    reader_check(reader, label != 0);
    return label;
}

static bool node_add(Item node, Item mesh, SharedMesh *shared) {
    const GltfNode *read = &node.reader->nodes[node.index];
    const Item repeats = item_child(item_extension(node, INSTANCING), "attributes");
    MeshMount mount = {.node = node, .object = NO_INDEX, .label = label_add(node, mesh)};
    if (item_has(node, "skin")) {
        mount.skin = skin_get(item_follow(node, "skin", "skins"));
        return mount.skin && mesh_add(mesh, &mount);
    }
    RigInstance instance = {.node = read->rig_node, .label = mount.label};
    if (node_can_share(node) && shared->nodes > 1) {
        shared->has_object = shared->has_object || object_add(node, mesh, &shared->object);
        instance.object = shared->object;
    } else if (repeats.json) {
        object_add(node, mesh, &instance.object);
    } else {
        const Affine placed = matrix_to_affine(read->to_world);
        const bool may_appear = node.reader->scene->animations.count > 0;
        return (model_transform_is_collapsed(&placed) && !may_appear) || mesh_add(mesh, &mount);
    }
    return repeats.json ? instances_add(node, repeats, instance)
                        : instance_add(node, read->to_world, instance);
}

static bool meshes_survey(GltfReader *reader, SharedMesh *meshes) {
    const Item root = item_root(reader);
    for (size_t i = 0; i < item_length(root, "nodes") && !reader->failed; i++) {
        const Item node = item_element(root, "nodes", i);
        const Item mesh = node_mesh(node);
        if (!mesh.json) {
            continue;
        }
        SharedMesh *shared = &meshes[mesh.index];
        for (size_t k = 0; !shared->is_enlisted && k < item_length(mesh, "primitives"); k++) {
            primitive_enlist(item_element(mesh, "primitives", k));
        }
        shared->is_enlisted = true;
        shared->nodes += node_can_share(node);
    }
    return !reader->failed;
}

bool meshes_place(GltfReader *reader) {
    const Item root = item_root(reader);
    SharedMesh *meshes = reader_allocate(reader, item_length(root, "meshes"), sizeof *meshes);
    const bool is_ready = meshes && meshes_survey(reader, meshes) && draco_decode_enlisted(reader);
    for (size_t i = 0; is_ready && i < item_length(root, "nodes") && !reader->failed; i++) {
        const Item node = item_element(root, "nodes", i);
        const Item mesh = node_mesh(node);
        if (mesh.json) {
            node_add(node, mesh, &meshes[mesh.index]);
        }
    }
    free(meshes);
    return !reader->failed;
}
