/* Assimp's node tree. A mesh that several nodes show is stored once, as an object. */
#include "import/model/model.h"
#include "import/model_common.h"

#define LEAST_FOV 1.0f /* Assimp gives less for a camera whose lens it did not read. */

typedef struct MeshUse {
    size_t nodes;
    bool is_converted, has_object;
    uint32_t mesh; /* NO_INDEX if it has no triangles. */
    uint32_t object;
} MeshUse;

static void uses_count(const struct aiNode *node, MeshUse *uses) {
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        uses[node->mMeshes[i]].nodes++;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        uses_count(node->mChildren[i], uses);
    }
}

static bool mesh_add(Model *model, const struct aiMesh *source, MeshUse *use) {
    Mesh mesh = {0};
    const bool ok = mesh_convert(model, source, &mesh);
    const bool is_wanted = ok && mesh.triangle_count > 0;
    use->is_converted = true;
    use->mesh = is_wanted ? (uint32_t)model->scene->meshes.count : NO_INDEX;
    if (is_wanted && array_push(&model->scene->meshes, mesh, model->error)) {
        return true;
    }
    mesh_free(&mesh);
    return ok && !is_wanted;
}

static bool mesh_place(Model *model, const struct aiMesh *source, MeshUse *use, Affine to_world) {
    Scene *scene = model->scene;
    if (!use->is_converted && !mesh_add(model, source, use)) {
        return false;
    }
    if (use->mesh == NO_INDEX || model_transform_is_collapsed(&to_world)) {
        return true;
    }
    Shape shape = model->usages[source->mMaterialIndex].shape;
    shape.mesh = use->mesh;
    if (use->nodes == 1 || !model_transform_is_invertible(&to_world)) {
        shape.transform = to_world;
        return array_push(&scene->shapes, shape, model->error);
    }
    if (!use->has_object) {
        use->has_object = true;
        use->object = shape.object = scene->object_count++;
        if (!array_push(&scene->shapes, shape, model->error)) {
            return false;
        }
    }
    return array_push(&scene->instances, ((Instance){to_world, use->object, 0}), model->error);
}

static Vec3 vector_from(struct aiVector3D v) {
    return vec3(v.x, v.y, v.z);
}

/* For FBX and Collada, Assimp gives the whole horizontal angle. */
static bool camera_add(Model *model, const struct aiCamera *source, const Affine *placed) {
    const float aspect = source->mAspect > 0.0f ? source->mAspect : 1.0f;
    const float half_height = tanf(0.5f * source->mHorizontalFOV) / aspect;
    SceneCamera camera = {.fov = atanf(half_height) * (360.0f / PI),
                          .vertical_fov = true,
                          .aspect = source->mAspect,
                          .medium = NO_INDEX};
    if (!(camera.fov >= LEAST_FOV) ||
        !model_camera_aim(placed->origin, affine_vector(placed, vector_from(source->mLookAt)),
                          affine_vector(placed, vector_from(source->mUp)), &camera.to_world)) {
        return model_warn(model, "a camera with no direction or angle of view is left out");
    }
    camera.name = string_format(model->error, "%s", source->mName.data);
    if (!camera.name || !array_push(&model->scene->cameras, camera, model->error)) {
        free(camera.name);
        return false;
    }
    return true;
}

static bool node_convert(Model *model, const struct aiNode *node, Matrix parent, MeshUse *uses) {
    const struct aiScene *source = model->source;
    const struct aiMatrix4x4 *m = &node->mTransformation;
    const Matrix own = {
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
    const Matrix to_world = matrix_multiply(parent, own);
    if (!model_transform_is_tame(&to_world)) {
        return model_fail(model, "node \"%s\": " MODEL_BAD_TRANSFORM, node->mName.data);
    }
    const Affine placed = matrix_to_affine(to_world);
    bool ok = true;
    for (unsigned i = 0; ok && i < node->mNumMeshes; i++) {
        ok = mesh_place(model, source->mMeshes[node->mMeshes[i]], &uses[node->mMeshes[i]], placed);
    }
    for (unsigned i = 0; ok && i < source->mNumCameras; i++) {
        if (strcmp(source->mCameras[i]->mName.data, node->mName.data) == 0) {
            ok = camera_add(model, source->mCameras[i], &placed);
        }
    }
    for (unsigned i = 0; ok && i < node->mNumChildren; i++) {
        ok = node_convert(model, node->mChildren[i], to_world, uses);
    }
    return ok;
}

bool nodes_convert(Model *model) {
    const struct aiScene *source = model->source;
    MeshUse *uses = memory_zeroed(source->mNumMeshes, sizeof *uses, model->error);
    if (!uses) {
        return false;
    }
    uses_count(source->mRootNode, uses);
    const bool ok = node_convert(model, source->mRootNode, matrix_identity(), uses);
    free(uses);
    return ok;
}
