/* Puts a model's meshes in the scene. One that is placed several times is stored once, as an
 * object.
 */
#include "import/model/model.h"
#include "import/model_common.h"
#include "scene/scene_limits.h"

typedef struct MeshUse {
    size_t placement_count;
    bool is_converted, has_object;
    Shape look;
    uint32_t meshes[2]; /* The scene's, of its lone faces and of its twins; or NO_INDEX. */
    uint32_t object;
} MeshUse;

/* Gives `mesh` the triangles of those faces that are twins, or of those that are not. */
static bool triangles_make(Model *model, const ModelMesh *source, bool twins, Mesh *mesh) {
    const Polygons *faces = &source->faces;
    const uint32_t *corners = faces->corners.items;
    mesh->indices =
        memory_zeroed(polygons_triangle_count(faces), 3 * sizeof *mesh->indices, model->error);
    bool ok = mesh->indices != NULL;
    for (size_t face = 0; ok && face < faces->count; corners += polygons_size(faces, face++)) {
        if ((source->twins && source->twins[face]) == twins) {
            ok =
                polygon_triangulate(source->vertices.positions, corners, polygons_size(faces, face),
                                    &mesh->indices[3 * (size_t)mesh->triangle_count],
                                    &model->clipping_effort, model->error);
            mesh->triangle_count += polygons_size(faces, face) - 2;
        }
    }
    return ok || error_wrap(model->error, ((Place){model->path, 0}));
}

/* Normals say which side is the front, and a back often borrows those of its twin. */
static void normals_follow_winding(Mesh *mesh) {
    for (size_t first = 0; mesh->normals && first < mesh->vertex_count; first += 3) {
        const Vec3 *corners = &mesh->positions[first];
        const Vec3 winding =
            vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        for (size_t i = first; i < first + 3; i++) {
            const float agreement = vec3_dot(mesh->normals[i], winding);
            mesh->normals[i] = agreement > 0   ? mesh->normals[i]
                               : agreement < 0 ? vec3_negate(mesh->normals[i])
                                               : vec3_unit_or_zero(winding);
        }
    }
}

/* With no vertex shared. */
static bool twins_make(Model *model, const ModelMesh *source, Mesh *mesh) {
    Mesh triangles = {0};
    ModelMesh picked = {0};
    const bool ok = triangles_make(model, source, true, &triangles) &&
                    model_mesh_gather(source, triangles.indices,
                                      3 * (size_t)triangles.triangle_count, &picked, model->error);
    *mesh = picked.vertices;
    mesh->indices = triangles.indices;
    mesh->triangle_count = triangles.triangle_count;
    for (uint32_t i = 0; ok && i < mesh->vertex_count; i++) {
        mesh->indices[i] = i;
    }
    if (ok) {
        normals_follow_winding(mesh);
    }
    return ok;
}

static bool lone_faces_make(Model *model, ModelMesh *source, Mesh *mesh) {
    bool ok = true;
    if (source->twins || source->faces.sizes.count > 0) {
        ok = triangles_make(model, source, false, &source->vertices);
    } else {
        source->vertices.indices = source->faces.corners.items;
        source->vertices.triangle_count = (uint32_t)source->faces.count;
        source->faces = (Polygons){0};
    }
    *mesh = source->vertices;
    source->vertices = (Mesh){0};
    return ok;
}

/* Empties `source`. */
static bool mesh_convert(Model *model, ModelMesh *source, MeshUse *use) {
    Scene *scene = model->scene;
    const Shape *look = material_look(model, source);
    if (!look) {
        return false;
    }
    use->is_converted = true;
    use->look = *look;
    Mesh meshes[2] = {0};
    bool ok = (!source->twins || twins_make(model, source, &meshes[1])) &&
              lone_faces_make(model, source, &meshes[0]) &&
              array_reserve(&scene->meshes, scene->meshes.count + COUNT_OF(meshes), model->error);
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        const bool is_kept = ok && meshes[i].triangle_count > 0;
        use->meshes[i] = is_kept ? (uint32_t)scene->meshes.count : NO_INDEX;
        if (is_kept) {
            scene->meshes.items[scene->meshes.count++] = meshes[i];
        } else {
            mesh_free(&meshes[i]);
        }
    }
    model_mesh_free(source);
    return ok;
}

static bool shapes_add(Model *model, const MeshUse *use, Affine transform, uint32_t object,
                       uint32_t label) {
    Shape shape = use->look;
    shape.transform = transform;
    shape.object = object;
    shape.label = label;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(use->meshes); i++) {
        shape.mesh = use->meshes[i];
        shape.has_twin = i == 1;
        ok = shape.mesh == NO_INDEX || array_push(&model->scene->shapes, shape, model->error);
    }
    return ok;
}

static bool placement_add(Model *model, const ModelPlacement *placement, MeshUse *use) {
    Scene *scene = model->scene;
    const Affine to_world = matrix_to_affine(placement->to_world);
    if (model_transform_is_collapsed(&to_world)) {
        return true;
    }
    if (!use->is_converted && !mesh_convert(model, &model->meshes.items[placement->mesh], use)) {
        return false;
    }
    if (use->placement_count == 1 || !model_transform_is_invertible(&to_world)) {
        return shapes_add(model, use, to_world, NO_INDEX, placement->label);
    }
    if (!use->has_object) {
        use->has_object = true;
        use->object = scene->object_count++;
        if (!shapes_add(model, use, affine_identity(), use->object, placement->label)) {
            return false;
        }
    }
    const Instance instance = {
        .to_world = to_world, .object = use->object, .label = placement->label};
    return (scene->instances.count < LIMIT_INSTANCES ||
            model_fail(model, "passes the limit of %d instances", LIMIT_INSTANCES)) &&
           array_push(&scene->instances, instance, model->error);
}

bool model_meshes_place(Model *model) {
    MeshUse *uses = memory_zeroed(model->meshes.count, sizeof *uses, model->error);
    bool ok = uses != NULL;
    for (size_t i = 0; ok && i < model->placements.count; i++) {
        uses[model->placements.items[i].mesh].placement_count++;
    }
    for (size_t i = 0; ok && i < model->placements.count; i++) {
        const ModelPlacement *placement = &model->placements.items[i];
        ok = placement_add(model, placement, &uses[placement->mesh]);
    }
    free(uses);
    return ok;
}
