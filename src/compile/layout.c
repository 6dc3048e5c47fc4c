/* Decides where every shape goes. One tree is faster to trace than two levels, so instances are
 * flattened into the world until a memory budget is spent. */
#include <sys/param.h>

#include "compile/compile.h"
#include "math/matrix.h"
#include "scene/scene_limits.h"

enum {
    FLATTENING_BUDGET = 2000000, /* Extra triangles: about 200 MB. */
    PLACEMENT_COST = 4,          /* In triangles. */
};

typedef struct ObjectTally {
    uint32_t first_shape; /* The head of its list in `Planner.next_shapes`. */
    uint64_t instances, triangles, cost;
} ObjectTally;

typedef struct Planner {
    const Scene *scene;
    Layout *layout;
    SceneArrays *arrays;
    ObjectTally *objects;
    uint32_t *next_shapes;
    uint32_t last_label;
} Planner;

bool shape_emits(const Shape *shape) {
    return !rgb_is_black(shape->emission.radiance.value);
}

bool shape_has_alpha(const Shape *shape) {
    return shape->alpha.texture != NO_INDEX || shape->alpha.value.r < 1.0f || shape->vertex_alpha ||
           shape->alpha_cutoff > 1.0f;
}

static const Mesh *shape_mesh(const Scene *scene, const Shape *shape) {
    return shape->mesh == NO_INDEX ? NULL : &scene->meshes.items[shape->mesh];
}

/* Returns the old count. */
static uint32_t take(size_t *count, size_t amount) {
    *count += amount;
    return (uint32_t)(*count - amount);
}

static uint32_t scene_last_label(const Scene *scene) {
    uint32_t last = (uint32_t)scene->label_names.count;
    for (size_t i = 0; i < scene->shapes.count; i++) {
        last = MAX(last, scene->shapes.items[i].label);
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        last = MAX(last, scene->instances.items[i].label);
    }
    return last;
}

/* A shape with no label gets one of its own, past those of the scene. */
static uint32_t shape_label(const Planner *planner, const Shape *shape) {
    const uint32_t spare =
        planner->last_label + 1 + (uint32_t)(shape - planner->scene->shapes.items);
    return shape->label ? shape->label : MAX(spare, 1);
}

/* A `label` of 0 leaves it to the shape. */
static bool place(Planner *planner, const Shape *shape, Affine transform, uint32_t label,
                  Error *error) {
    SceneArrays *arrays = planner->arrays;
    const Mesh *mesh = shape_mesh(planner->scene, shape);
    Matrix inverse;
    if (mesh ? mesh->triangle_count == 0
             : !matrix_invert(matrix_from_affine(&transform), &inverse)) {
        return true;
    }
    const size_t count = mesh ? mesh->triangle_count : 1;
    const size_t vertices = mesh ? mesh->vertex_count : 0;
    const bool has_extras = mesh && (mesh->second_uvs || mesh->tangents || mesh->colours);
    const bool is_seen = shape->alpha.value.r > 0.0f;
    const Placement placement = {
        .transform = transform,
        .shape = shape,
        .mesh = mesh,
        .first_index = take(mesh ? &arrays->counts.triangles : &arrays->counts.quadrics, count),
        .first_vertex = take(&arrays->counts.vertices, vertices),
        .first_extras = has_extras ? take(&arrays->counts.extras, vertices) : NO_INDEX,
        .first_light = shape_emits(shape) ? take(&arrays->counts.lights.near, count) : NO_INDEX,
        .first_primitive = is_seen ? take(&planner->layout->primitive_count, count) : NO_INDEX,
        .label = label ? label : shape_label(planner, shape),
    };
    if (arrays->counts.triangles + arrays->counts.quadrics > LIMIT_TRIANGLES ||
        arrays->counts.vertices > LIMIT_VERTICES) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the scene stores more than the limit of %d triangles or %d vertices; "
                         "every instance of an emitting shape counts",
                         LIMIT_TRIANGLES, LIMIT_VERTICES);
    }
    return array_push(&planner->layout->placements, placement, error);
}

/* In triangles. A copy takes every vertex, and a mesh may hold many that it does not use. */
static uint64_t shape_copy_cost(const Mesh *mesh) {
    if (!mesh) {
        return PLACEMENT_COST;
    }
    const uint64_t soup = mesh->vertex_count / 3;
    return PLACEMENT_COST + (soup > mesh->triangle_count ? soup : mesh->triangle_count);
}

static void tally_objects(Planner *planner) {
    const Scene *scene = planner->scene;
    uint64_t *world_triangles = &planner->layout->world_triangles;
    for (uint32_t i = 0; i < scene->object_count; i++) {
        planner->objects[i].first_shape = NO_INDEX;
    }
    for (size_t i = scene->shapes.count; i-- > 0;) {
        const Shape *shape = &scene->shapes.items[i];
        const Mesh *mesh = shape_mesh(scene, shape);
        const uint64_t triangles = mesh ? mesh->triangle_count : 0;
        if (shape->object == NO_INDEX) {
            *world_triangles += triangles;
            continue;
        }
        ObjectTally *object = &planner->objects[shape->object];
        planner->next_shapes[i] = object->first_shape;
        object->first_shape = (uint32_t)i;
        object->triangles += triangles;
        object->cost += shape_copy_cost(mesh);
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        ObjectTally *object = &planner->objects[scene->instances.items[i].object];
        object->instances++;
        *world_triangles += object->triangles;
    }
}

static bool close_tree(Layout *layout, size_t first_primitive, Error *error) {
    const TreePlan tree = {(uint32_t)first_primitive,
                           (uint32_t)(layout->primitive_count - first_primitive)};
    return array_push(&layout->trees, tree, error);
}

/* Takes shapes off the object's list and into a tree. Lights are sampled in the world, so emitting
 * shapes stay on the list, to be flattened. */
static bool plan_object_tree(Planner *planner, uint32_t object, Error *error) {
    Layout *layout = planner->layout;
    const size_t first_primitive = layout->primitive_count;
    for (uint32_t *link = &planner->objects[object].first_shape; *link != NO_INDEX;) {
        const Shape *shape = &planner->scene->shapes.items[*link];
        if (shape_emits(shape)) {
            link = &planner->next_shapes[*link];
        } else if (place(planner, shape, shape->transform, 0, error)) {
            *link = planner->next_shapes[*link];
        } else {
            return false;
        }
    }
    if (layout->primitive_count == first_primitive) {
        return true;
    }
    layout->object_trees[object] = (uint32_t)layout->trees.count;
    planner->arrays->counts.instances += planner->objects[object].instances;
    return close_tree(layout, first_primitive, error);
}

static bool plan_objects(Planner *planner, Error *error) {
    uint64_t budget = FLATTENING_BUDGET;
    for (uint32_t i = 0; i < planner->scene->object_count; i++) {
        const ObjectTally *object = &planner->objects[i];
        const uint64_t extra = object->instances > 1 ? (object->instances - 1) * object->cost : 0;
        planner->layout->object_trees[i] = NO_INDEX;
        if (extra <= budget) {
            budget -= extra;
        } else if (!plan_object_tree(planner, i, error)) {
            return false;
        }
    }
    return true;
}

static bool flatten_instance(Planner *planner, const Instance *instance, Error *error) {
    for (uint32_t i = planner->objects[instance->object].first_shape; i != NO_INDEX;
         i = planner->next_shapes[i]) {
        const Shape *shape = &planner->scene->shapes.items[i];
        const Matrix to_world = matrix_multiply(matrix_from_affine(&instance->to_world),
                                                matrix_from_affine(&shape->transform));
        if (!place(planner, shape, matrix_to_affine(to_world), instance->label, error)) {
            return false;
        }
    }
    return true;
}

static bool plan_world(Planner *planner, Error *error) {
    const Scene *scene = planner->scene;
    const size_t first_primitive = planner->layout->primitive_count;
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        if (shape->object == NO_INDEX && !place(planner, shape, shape->transform, 0, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        if (!flatten_instance(planner, &scene->instances.items[i], error)) {
            return false;
        }
    }
    planner->layout->primitive_count += planner->arrays->counts.instances;
    return close_tree(planner->layout, first_primitive, error);
}

bool layout_plan(const Scene *scene, Layout *layout, SceneArrays *arrays, Error *error) {
    layout->object_trees = memory_zeroed(scene->object_count, sizeof(uint32_t), error);
    Planner planner = {
        .scene = scene,
        .layout = layout,
        .arrays = arrays,
        .objects = memory_zeroed(scene->object_count, sizeof(ObjectTally), error),
        .next_shapes = memory_zeroed(scene->shapes.count, sizeof(uint32_t), error),
        .last_label = scene_last_label(scene),
    };
    bool ok = layout->object_trees && planner.objects && planner.next_shapes;
    if (ok) {
        tally_objects(&planner);
        ok = plan_objects(&planner, error) && plan_world(&planner, error);
    }
    arrays->counts.surfaces = layout->placements.count;
    free(planner.objects);
    free(planner.next_shapes);
    return ok;
}

void layout_free(Layout *layout) {
    array_free(&layout->placements);
    array_free(&layout->trees);
    free(layout->object_trees);
}
