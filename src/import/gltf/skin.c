/* Linear blend skinning, with the joints where their nodes stand. */
#include "import/gltf/geometry.h"

enum {
    MATRIX_WIDTH = 16,
    INFLUENCES = 4, /* In each pair of attributes. */
    INFLUENCE_SETS = 8,
};

static Matrix inverse_bind_matrix(const Accessor *matrices, size_t joint) {
    float m[MATRIX_WIDTH] = {0};
    accessor_read(matrices, (Range){joint, 1}, MATRIX_WIDTH, m);
    return (Matrix){
        {{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}};
}

bool skin_read(Item skin, Pose *pose) {
    Reader *reader = skin.reader;
    const char *const key = "inverseBindMatrices";
    const bool is_bound = item_has(skin, key);
    Accessor matrices;
    pose->joint_count = item_length(skin, "joints");
    if (is_bound && !accessor_open(skin, key, MATRIX_WIDTH, MATRIX_WIDTH, &matrices)) {
        return false;
    }
    if (is_bound && matrices.dense.count < pose->joint_count) {
        return item_fail(skin, "has fewer inverse bind matrices than joints");
    }
    pose->joints = reader_allocate(reader, pose->joint_count, sizeof *pose->joints);
    for (size_t i = 0; pose->joints && i < pose->joint_count; i++) {
        const Item joint = item_follow_element(skin, "joints", i, "nodes");
        if (!joint.json) {
            return false;
        }
        pose->joints[i] =
            matrix_multiply(reader->nodes[joint.index].to_world,
                            is_bound ? inverse_bind_matrix(&matrices, i) : matrix_identity());
    }
    return !reader->failed;
}

/* A vertex's weighted sum of joints. */
typedef struct Blend {
    Affine sum;
    float weight;
} Blend;

static void blend_add(Blend *blend, Affine joint, float weight) {
    blend->sum =
        (Affine){vec3_madd(joint.x, weight, blend->sum.x), vec3_madd(joint.y, weight, blend->sum.y),
                 vec3_madd(joint.z, weight, blend->sum.z),
                 vec3_madd(joint.origin, weight, blend->sum.origin)};
    blend->weight += weight;
}

/* False if the primitive has no such set, or on failure. */
static bool blends_add_set(const Vertices *vertices, int set, Blend *blends) {
    char joints_name[] = "JOINTS_0";
    char weights_name[] = "WEIGHTS_0";
    *strchr(joints_name, '0') = *strchr(weights_name, '0') = (char)('0' + set);
    float *joints = attribute_read(vertices, joints_name, INFLUENCES, INFLUENCES);
    float *weights = attribute_read(vertices, weights_name, INFLUENCES, INFLUENCES);
    const Pose *pose = vertices->pose;
    bool ok = joints && weights;
    for (size_t i = 0; ok && i < INFLUENCES * vertices->range.count; i++) {
        if (weights[i] > 0.0f) {
            ok = (joints[i] >= 0 && joints[i] < (double)pose->joint_count) ||
                 item_fail(vertices->primitive, "joint %g is out of range: the skin has %zu",
                           joints[i], pose->joint_count);
            if (ok) {
                blend_add(&blends[i / INFLUENCES],
                          matrix_to_affine(pose->joints[(size_t)joints[i]]), weights[i]);
            }
        }
    }
    free(joints);
    free(weights);
    return ok;
}

static void vertex_pose(Mesh *mesh, size_t i, const Blend *blend) {
    const Affine *m = &blend->sum;
    const float handedness = copysignf(1.0f, affine_determinant(m));
    mesh->positions[i] = vec3_scale(affine_point(m, mesh->positions[i]), 1.0f / blend->weight);
    if (mesh->normals) {
        mesh->normals[i] =
            vec3_combine(vec3_cross(m->y, m->z), vec3_cross(m->z, m->x), vec3_cross(m->x, m->y),
                         vec3_scale(mesh->normals[i], handedness));
    }
    if (mesh->tangents) {
        mesh->tangents[i].direction = affine_vector(m, mesh->tangents[i].direction);
        mesh->tangents[i].sign *= handedness;
    }
}

bool skin_apply(const Vertices *vertices, Mesh *mesh) {
    Reader *reader = vertices->primitive.reader;
    Blend *blends = reader_allocate(reader, mesh->vertex_count, sizeof *blends);
    if (!blends) {
        return false;
    }
    for (int set = 0; set < INFLUENCE_SETS && blends_add_set(vertices, set, blends); set++) {
    }
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (blends[i].weight > 0.0f) {
            vertex_pose(mesh, i, &blends[i]);
        }
    }
    free(blends);
    return !reader->failed;
}
