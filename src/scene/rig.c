#include "scene/rig.h"

#include "scene/model_geometry.h"

TransformParts transform_parts_identity(void) {
    return (TransformParts){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
}

/* Shepperd's method: each row of `products` is a multiple of the quaternion, and the one with the
 * largest diagonal is the most exact. */
static void quaternion_from_axes(double r[3][3], double quaternion[4]) {
    const double products[4][4] = {
        {1 + r[0][0] - r[1][1] - r[2][2], r[0][1] + r[1][0], r[0][2] + r[2][0], r[2][1] - r[1][2]},
        {r[0][1] + r[1][0], 1 - r[0][0] + r[1][1] - r[2][2], r[1][2] + r[2][1], r[0][2] - r[2][0]},
        {r[0][2] + r[2][0], r[1][2] + r[2][1], 1 - r[0][0] - r[1][1] + r[2][2], r[1][0] - r[0][1]},
        {r[2][1] - r[1][2], r[0][2] - r[2][0], r[1][0] - r[0][1], 1 + r[0][0] + r[1][1] + r[2][2]},
    };
    int best = 0;
    for (int i = 1; i < 4; i++) {
        best = products[i][i] > products[best][best] ? i : best;
    }
    memcpy(quaternion, products[best], sizeof products[best]);
}

TransformParts transform_parts_from_matrix(const Matrix *matrix) {
    const Affine affine = matrix_to_affine(*matrix);
    TransformParts parts;
    double axes[3][3];
    for (int j = 0; j < 3; j++) {
        const double length = hypot(hypot(matrix->m[0][j], matrix->m[1][j]), matrix->m[2][j]);
        parts.translation[j] = matrix->m[j][3];
        parts.scale[j] = j == 0 && affine_determinant(&affine) < 0 ? -length : length;
        for (int i = 0; i < 3; i++) {
            axes[i][j] = length > 0 ? matrix->m[i][j] / parts.scale[j] : i == j;
        }
    }
    quaternion_from_axes(axes, parts.rotation);
    return parts;
}

Matrix rig_node_matrix(const RigNode *node) {
    if (node->has_matrix) {
        return node->matrix;
    }
    const double *translation = node->parts.translation;
    const double *scale = node->parts.scale;
    const double x = node->parts.rotation[0];
    const double y = node->parts.rotation[1];
    const double z = node->parts.rotation[2];
    const double w = node->parts.rotation[3];
    const double norm = x * x + y * y + z * z + w * w;
    const double s = isnormal(norm) ? 2 / norm : 0;
    const Matrix turned = {{
        {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), translation[0]},
        {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), translation[1]},
        {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), translation[2]},
    }};
    return matrix_multiply(turned, matrix_scaling(scale[0], scale[1], scale[2]));
}

void rig_pose_free(RigPose *pose) {
    array_free(&pose->nodes);
    array_free(&pose->weights);
}

void rig_free(Rig *rig) {
    if (!rig) {
        return;
    }
    for (size_t i = 0; i < rig->deformers.count; i++) {
        deformer_free(&rig->deformers.items[i]);
    }
    rig_pose_free(&rig->rest);
    free(rig->shapes.items);
    free(rig->instances.items);
    free(rig->camera_nodes.items);
    free(rig->source_nodes.items);
    free(rig->joints.items);
    free(rig->deformers.items);
    free(rig);
}

bool rig_pose_to_world(const RigPose *pose, const double origin[3], Matrix *to_world,
                       Error *error) {
    for (size_t i = 0; i < pose->nodes.count; i++) {
        const RigNode *node = &pose->nodes.items[i];
        to_world[i] = rig_node_matrix(node);
        if (node->parent != NO_INDEX) {
            to_world[i] = matrix_multiply(to_world[node->parent], to_world[i]);
        }
        for (int axis = 0; node->parent == NO_INDEX && axis < 3; axis++) {
            to_world[i].m[axis][3] -= origin[axis];
        }
        if (!model_transform_is_tame(&to_world[i])) {
            return error_set(error, STATUS_BAD_INPUT, "a node: " MODEL_BAD_TRANSFORM);
        }
    }
    return true;
}

static bool meshes_deform(const Rig *rig, const RigPose *pose, const Matrix *to_world, Scene *scene,
                          Error *error) {
    Affine *joints = memory_aligned(rig->joints.count, sizeof *joints, error);
    bool ok = joints != NULL;
    for (size_t i = 0; ok && i < rig->joints.count; i++) {
        const Joint *joint = &rig->joints.items[i];
        joints[i] = matrix_to_affine(matrix_multiply(to_world[joint->node], joint->inverse_bind));
    }
    for (size_t i = 0; ok && i < rig->deformers.count; i++) {
        const Deformer *deformer = &rig->deformers.items[i];
        Mesh *mesh = &scene->meshes.items[deformer->mesh];
        deformer_apply(deformer, pose->weights.items, joints, mesh);
        ok = model_mesh_settle(mesh) || error_set(error, STATUS_BAD_INPUT, MODEL_BAD_POSITION);
    }
    free(joints);
    return ok;
}

static bool shapes_place(const Rig *rig, const Matrix *to_world, Scene *scene, Error *error) {
    for (size_t i = 0; i < rig->shapes.count; i++) {
        const RigShape *hung = &rig->shapes.items[i];
        Shape shape = hung->shape;
        const Affine placed =
            hung->node == NO_INDEX ? shape.transform : matrix_to_affine(to_world[hung->node]);
        if (hung->is_skinned) { /* Skinned normals point outwards by themselves. */
            shape.reversed =
                affine_determinant(&placed) < 0 && !scene->meshes.items[shape.mesh].normals;
        } else {
            shape.transform = placed;
        }
        if (!model_transform_is_collapsed(&shape.transform) &&
            !array_push(&scene->shapes, shape, error)) {
            return false;
        }
    }
    return true;
}

static bool instances_place(const Rig *rig, const Matrix *to_world, Scene *scene, Error *error) {
    for (size_t i = 0; i < rig->instances.count; i++) {
        const RigInstance *hung = &rig->instances.items[i];
        const Instance instance = {matrix_to_affine(to_world[hung->node]), hung->object,
                                   hung->label, 0};
        if (model_transform_is_invertible(&instance.to_world) &&
            !array_push(&scene->instances, instance, error)) {
            return false;
        }
    }
    return true;
}

/* Both look along their node's -z. One that is scaled to nothing keeps the aim that it had. */
static void cameras_and_lights_place(const Rig *rig, const Matrix *to_world, Scene *scene) {
    for (size_t i = 0; i < rig->camera_nodes.count; i++) {
        const Affine placed = matrix_to_affine(to_world[rig->camera_nodes.items[i]]);
        Affine *aim = &scene->cameras.items[i].to_world;
        (void)model_camera_aim(placed.origin, vec3_negate(placed.z), placed.y, aim);
        aim->origin = placed.origin;
    }
    for (size_t i = 0; i < rig->source_nodes.count; i++) {
        const Affine placed = matrix_to_affine(to_world[rig->source_nodes.items[i]]);
        LightSource *source = &scene->sources.items[i];
        source->position = placed.origin;
        if (isnormal(vec3_dot(placed.z, placed.z))) {
            source->direction = vec3_normalize(vec3_negate(placed.z));
        }
    }
}

bool rig_place(const Rig *rig, const RigPose *pose, Scene *scene, Error *error) {
    Matrix *to_world = memory_zeroed(pose->nodes.count, sizeof *to_world, error);
    const bool ok = to_world && rig_pose_to_world(pose, scene->origin, to_world, error) &&
                    meshes_deform(rig, pose, to_world, scene, error) &&
                    shapes_place(rig, to_world, scene, error) &&
                    instances_place(rig, to_world, scene, error);
    if (ok) {
        cameras_and_lights_place(rig, to_world, scene);
    }
    free(to_world);
    return ok;
}

bool scene_settle_rig(Scene *scene, Error *error) {
    Rig *rig = scene->rig;
    const bool is_animated = scene->animations.count > 0;
    for (size_t i = 0; is_animated && i < rig->deformers.count; i++) {
        Deformer *deformer = &rig->deformers.items[i];
        if (!mesh_copy(&scene->meshes.items[deformer->mesh], &deformer->bind_pose, error)) {
            return false;
        }
    }
    if (!rig_place(rig, &rig->rest, scene, error)) {
        return false;
    }
    rig->shapes_at_rest = scene->shapes.count;
    rig->instances_at_rest = scene->instances.count;
    if (!is_animated) {
        rig_free(rig);
        scene->rig = NULL;
    }
    return true;
}
