/* Brings a model that lies far from its file's origin to the scene's, in double precision. */
#include "import/gltf/geometry.h"
#include "import/origin.h"

typedef struct WideBounds {
    double low[3], high[3];
} WideBounds;

static void wide_bounds_include(WideBounds *bounds, const Matrix *to_world, Bounds box) {
    const Vec3 centre = bounds_centre(box);
    const Vec3 half = vec3_scale(bounds_size(box), 0.5f);
    for (int i = 0; i < 3 && !bounds_is_empty(box); i++) {
        const double *row = to_world->m[i];
        const double middle = row[0] * centre.x + row[1] * centre.y + row[2] * centre.z + row[3];
        const double reach = fabs(row[0]) * half.x + fabs(row[1]) * half.y + fabs(row[2]) * half.z;
        bounds->low[i] = fmin(bounds->low[i], middle - reach);
        bounds->high[i] = fmax(bounds->high[i], middle + reach);
    }
}

/* Each mesh's box in its own space, and then each object's. */
static Bounds *boxes_find(GltfReader *reader) {
    const Scene *scene = reader->scene;
    Bounds *boxes =
        reader_allocate(reader, scene->meshes.count + scene->object_count, sizeof *boxes);
    for (size_t i = 0; boxes && i < scene->meshes.count + scene->object_count; i++) {
        boxes[i] =
            i < scene->meshes.count ? mesh_vertex_bounds(&scene->meshes.items[i]) : bounds_empty();
    }
    for (size_t i = 0; boxes && i < scene->rig->shapes.count; i++) {
        const Shape *shape = &scene->rig->shapes.items[i].shape;
        if (shape->object != NO_INDEX) {
            Bounds *object = &boxes[scene->meshes.count + shape->object];
            *object = bounds_union(*object, boxes[shape->mesh]);
        }
    }
    return boxes;
}

/* A skinned mesh is taken to follow one of its joints. */
static void skins_include(const Rig *rig, const Bounds *boxes, const Matrix *to_world,
                          WideBounds *world) {
    for (size_t i = 0; i < rig->deformers.count; i++) {
        const Deformer *deformer = &rig->deformers.items[i];
        if (deformer->influences && deformer->influences[0].weight > 0.0f) {
            const Joint *joint = &rig->joints.items[deformer->influences[0].joint];
            const Matrix placed = matrix_multiply(to_world[joint->node], joint->inverse_bind);
            wide_bounds_include(world, &placed, boxes[deformer->mesh]);
        }
    }
}

static bool origin_find(Scene *scene, const Bounds *boxes, const Matrix *to_world) {
    const Rig *rig = scene->rig;
    WideBounds world = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < rig->shapes.count; i++) {
        const RigShape *hung = &rig->shapes.items[i];
        if (hung->node != NO_INDEX && !hung->is_skinned) {
            wide_bounds_include(&world, &to_world[hung->node], boxes[hung->shape.mesh]);
        }
    }
    for (size_t i = 0; i < rig->instances.count; i++) {
        const RigInstance *hung = &rig->instances.items[i];
        wide_bounds_include(&world, &to_world[hung->node],
                            boxes[scene->meshes.count + hung->object]);
    }
    skins_include(rig, boxes, to_world, &world);
    double centre[3];
    double reach = 0;
    for (int i = 0; i < 3; i++) {
        centre[i] = 0.5 * (world.low[i] + world.high[i]);
        reach = fmax(reach, 0.5 * (world.high[i] - world.low[i]));
    }
    return world.low[0] <= world.high[0] && origin_choose(centre, reach, scene->origin);
}

/* False unless the vertices in `box` are themselves far out. */
static bool pivot_choose(Bounds box, double pivot[3]) {
    const Vec3 centre = bounds_centre(box);
    return !bounds_is_empty(box) && origin_choose((double[]){centre.x, centre.y, centre.z},
                                                  0.5 * vec3_largest(bounds_size(box)), pivot);
}

/* Puts a node at `pivot` under `*node`, and hangs the thing on that instead. */
static void pivot_insert(GltfReader *reader, const double pivot[3], uint32_t *node) {
    RigPose *rest = &reader->scene->rig->rest;
    const RigNode child = {.matrix = matrix_translation(pivot[0], pivot[1], pivot[2]),
                           .has_matrix = true,
                           .parent = *node};
    if (reader_push(reader, &rest->nodes, child)) {
        *node = (uint32_t)rest->nodes.count - 1;
    }
}

/* Transforms are applied in floats, where large vertices would cancel a large translation. */
static void meshes_recentre(GltfReader *reader, const Bounds *boxes) {
    Scene *scene = reader->scene;
    const Bounds *objects = boxes + scene->meshes.count;
    double pivot[3];
    for (size_t i = 0; i < scene->rig->shapes.count; i++) {
        RigShape *hung = &scene->rig->shapes.items[i];
        const bool in_object = hung->shape.object != NO_INDEX;
        if (hung->is_skinned ||
            !pivot_choose(in_object ? objects[hung->shape.object] : boxes[hung->shape.mesh],
                          pivot)) {
            continue;
        }
        Mesh *mesh = &scene->meshes.items[hung->shape.mesh];
        for (size_t k = 0; k < mesh->vertex_count; k++) {
            const Vec3 p = mesh->positions[k];
            mesh->positions[k] =
                vec3((float)(p.x - pivot[0]), (float)(p.y - pivot[1]), (float)(p.z - pivot[2]));
        }
        if (!in_object) {
            pivot_insert(reader, pivot, &hung->node);
        }
    }
    for (size_t i = 0; i < scene->rig->instances.count; i++) {
        RigInstance *hung = &scene->rig->instances.items[i];
        if (pivot_choose(objects[hung->object], pivot)) {
            pivot_insert(reader, pivot, &hung->node);
        }
    }
}

bool nodes_recentre(GltfReader *reader) {
    Scene *scene = reader->scene;
    const RigPose *rest = &scene->rig->rest;
    Bounds *boxes = boxes_find(reader);
    Matrix *to_world = reader_allocate(reader, rest->nodes.count, sizeof *to_world);
    if (boxes && to_world &&
        reader_check(reader, rig_pose_to_world(rest, scene->origin, to_world, reader->error)) &&
        origin_find(scene, boxes, to_world)) {
        meshes_recentre(reader, boxes);
    }
    free(to_world);
    free(boxes);
    return !reader->failed;
}
