/* Skins and morph targets. */
#include "import/gltf/geometry.h"

enum {
    MATRIX_WIDTH = 16,
    SET_WIDTH = 4, /* Influences in each pair of JOINTS_n and WEIGHTS_n. */
    MOST_SETS = 8,
};

static Matrix inverse_bind_matrix(const Accessor *matrices, size_t joint) {
    float m[MATRIX_WIDTH] = {0};
    accessor_read(matrices, (ElementRange){joint, 1}, MATRIX_WIDTH, m);
    return (Matrix){
        {{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}};
}

static bool joints_add(Item skin, size_t count) {
    GltfReader *reader = skin.reader;
    const char *const key = "inverseBindMatrices";
    const bool is_bound = item_has(skin, key);
    Accessor matrices;
    if (is_bound && !accessor_open(skin, key, MATRIX_WIDTH, MATRIX_WIDTH, &matrices)) {
        return false;
    }
    if (is_bound && matrices.dense.count < count) {
        return item_fail(skin, "has fewer inverse bind matrices than joints");
    }
    for (size_t i = 0; i < count; i++) {
        const Item node = item_follow_element(skin, "joints", i, "nodes");
        if (!node.json) {
            return false;
        }
        const Joint joint = {is_bound ? inverse_bind_matrix(&matrices, i) : matrix_identity(),
                             reader->nodes[node.index].rig_node};
        (void)reader_push(reader, &reader->scene->rig->joints, joint);
    }
    return !reader->failed;
}

const GltfSkin *skin_get(Item skin) {
    if (!skin.json) {
        return NULL;
    }
    GltfSkin *read = &skin.reader->skins[skin.index];
    if (!read->is_read) {
        *read =
            (GltfSkin){true, skin.reader->scene->rig->joints.count, item_length(skin, "joints")};
        joints_add(skin, read->joint_count);
    }
    return skin.reader->failed ? NULL : read;
}

typedef struct SetNames {
    char joints[sizeof "JOINTS_0"], weights[sizeof "WEIGHTS_0"];
} SetNames;

static SetNames set_names(size_t set) {
    SetNames names = {"JOINTS_0", "WEIGHTS_0"};
    *strchr(names.joints, '0') = *strchr(names.weights, '0') = (char)('0' + set);
    return names;
}

static void influence_set_read(const PrimitiveVertices *vertices, const GltfSkin *skin, size_t set,
                               Deformer *deformer) {
    const Item attributes = item_child(vertices->primitive, "attributes");
    const SetNames names = set_names(set);
    float *joints = attribute_read(vertices, attributes, names.joints, SET_WIDTH, SET_WIDTH, 0);
    float *weights = attribute_read(vertices, attributes, names.weights, SET_WIDTH, SET_WIDTH, 0);
    for (size_t i = 0; joints && weights && i < SET_WIDTH * vertices->range.count; i++) {
        if (!(weights[i] > 0.0f)) {
            continue;
        }
        if (!(joints[i] >= 0 && joints[i] < (double)skin->joint_count)) {
            item_report(attributes, "joint %g is out of range: the skin has %zu", joints[i],
                        skin->joint_count);
            break;
        }
        Influence *vertex = deformer->influences + i / SET_WIDTH * deformer->influence_count;
        vertex[set * SET_WIDTH + i % SET_WIDTH] =
            (Influence){(uint32_t)skin->first_joint + (uint32_t)joints[i], weights[i]};
    }
    free(joints);
    free(weights);
}

static void influences_read(const PrimitiveVertices *vertices, const GltfSkin *skin,
                            Deformer *deformer) {
    const Item attributes = item_child(vertices->primitive, "attributes");
    size_t sets = 0;
    for (; sets < MOST_SETS; sets++) {
        const SetNames names = set_names(sets);
        if (!item_has(attributes, names.joints) || !item_has(attributes, names.weights)) {
            break;
        }
    }
    deformer->influence_count = sets * SET_WIDTH;
    const size_t count = vertices->range.count * deformer->influence_count;
    if (count > 0 && item_spend(attributes, count * sizeof(Influence))) {
        deformer->influences = reader_allocate(attributes.reader, count, sizeof(Influence));
    }
    for (size_t set = 0; deformer->influences && set < sets; set++) {
        influence_set_read(vertices, skin, set, deformer);
    }
}

static void target_read(const PrimitiveVertices *vertices, Item target, uint32_t weight,
                        Deformer *deformer) {
    GltfReader *reader = target.reader;
    const Mesh *mesh = &reader->scene->meshes.items[deformer->mesh];
    for (VertexAttribute attribute = 0; attribute < VERTEX_ATTRIBUTE_COUNT; attribute++) {
        const Morph morph = {
            attribute, weight,
            mesh_attribute(mesh, attribute) ? offsets_read(vertices, target, attribute) : NULL};
        const size_t count = vertices->range.count * vertex_attribute_width(attribute);
        if (morph.offsets && !(item_spend(target, count * sizeof(float)) &&
                               reader_push(reader, &deformer->morphs, morph))) {
            free(morph.offsets);
        }
    }
}

/* A target that never has weight is not read. */
static void morphs_read(const PrimitiveVertices *vertices, Item node, Deformer *deformer) {
    GltfReader *reader = node.reader;
    const size_t count = item_length(vertices->primitive, "targets");
    if (count == 0 || !node_weights_read(node)) {
        return;
    }
    const RigNode *rigged = node_in_rig(node);
    for (uint32_t i = 0; i < count && i < rigged->weight_count && !reader->failed; i++) {
        const uint32_t weight = rigged->first_weight + i;
        if (reader->nodes[node.index].has_animated_weights ||
            reader->scene->rig->rest.weights.items[weight] != 0) {
            target_read(vertices, item_element(vertices->primitive, "targets", i), weight,
                        deformer);
        }
    }
}

bool deformation_read(const PrimitiveVertices *vertices, const MeshMount *mount, uint32_t mesh) {
    GltfReader *reader = mount->node.reader;
    Deformer deformer = {.mesh = mesh};
    morphs_read(vertices, mount->node, &deformer);
    if (mount->skin) {
        influences_read(vertices, mount->skin, &deformer);
    }
    if (deformer.morphs.count == 0 && !deformer.influences) {
        return !reader->failed && (model_mesh_settle(&reader->scene->meshes.items[mesh]) ||
                                   item_fail(vertices->primitive, MODEL_BAD_POSITION));
    }
    if (!reader_push(reader, &reader->scene->rig->deformers, deformer)) {
        deformer_free(&deformer);
    }
    return !reader->failed;
}
