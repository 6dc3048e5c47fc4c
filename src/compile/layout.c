/* Decides where every shape goes. One tree is faster to trace than two levels, so instances are
 * flattened into the world until a memory budget is spent. */
#include <sys/param.h>

#include "compile/compile.h"
#include "math/matrix.h"
#include "scene/scene_limits.h"

enum {
    FLATTENING_BUDGET = 2000000, /* Extra triangles: about 200 MB. */
    LIGHT_BUDGET = 250000,       /* Extra lights: about 50 MB more. */
    SHAPE_COST = 4,              /* In triangles. */
};

typedef struct ObjectTally {
    uint32_t first_shape; /* The head of its list in `Planner.next_shapes`. */
    uint32_t tree;        /* NO_INDEX if all of it is flattened. */
    uint64_t instances, triangles;
    uint64_t cost, light_cost; /* Of a copy of all its shapes, and of those that emit. */
    bool moves;                /* Some instance of it does. */
} ObjectTally;

typedef struct Planner {
    const Scene *scene;
    SceneLayout *layout;
    SceneCounts *counts;
    ObjectTally *objects;
    uint32_t *next_shapes;
    CurveCut *cuts; /* For each shape. */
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

static CurveCut shape_cut(const Planner *planner, const Shape *shape) {
    return planner->cuts[shape - planner->scene->shapes.items];
}

static bool place_curves(Planner *planner, const Shape *shape, Affine transform, uint32_t label,
                         Error *error) {
    SceneCounts *counts = planner->counts;
    const CurveCut cut = shape_cut(planner, shape);
    const ShapeCopy copy = {
        .transform = transform,
        .shape = shape,
        .first_index = take(&counts->curves, cut.piece_count),
        .first_extras = NO_INDEX,
        .first_primitive = take(&planner->layout->primitive_count, cut.piece_count),
        .label = label ? label : shape_label(planner, shape),
        .first_light_index = NO_INDEX,
        .cut = cut,
        .curve_space = curves_need_space(&transform) ? take(&counts->curve_spaces, 1) : NO_INDEX,
    };
    counts->ribbons = shape->curves.type == CURVE_RIBBON ? counts->curves : counts->ribbons;
    return array_push(&planner->layout->copies, copy, error);
}

/* A `label` of 0 leaves it to the shape. */
static bool place(Planner *planner, const Shape *shape, Affine transform, uint32_t label,
                  Error *error) {
    SceneCounts *counts = planner->counts;
    const Mesh *mesh = shape_mesh(planner->scene, shape);
    Matrix inverse;
    if (mesh ? mesh->triangle_count == 0
             : !matrix_invert(matrix_from_affine(&transform), &inverse)) {
        return true;
    }
    const bool is_seen = shape->alpha.value.r > 0.0f;
    if (shape_is_curves(shape)) {
        return !is_seen || place_curves(planner, shape, transform, label, error);
    }
    const size_t count = mesh ? mesh->triangle_count : 1;
    const size_t vertices = mesh ? mesh->vertex_count : 0;
    const bool has_extras = mesh && (mesh->second_uvs || mesh->tangents || mesh->colours);
    const ShapeCopy copy = {
        .transform = transform,
        .shape = shape,
        .mesh = mesh,
        .first_index = take(mesh ? &counts->triangles : &counts->quadrics, count),
        .first_vertex = take(&counts->vertices, vertices),
        .first_extras = has_extras ? take(&counts->extras, vertices) : NO_INDEX,
        .first_primitive = is_seen ? take(&planner->layout->primitive_count, count) : NO_INDEX,
        .label = label ? label : shape_label(planner, shape),
        .light_count = shape_emits(shape) ? (uint32_t)count : 0,
        .first_light_index = NO_INDEX,
    };
    if (counts->triangles + counts->quadrics > LIMIT_TRIANGLES ||
        counts->vertices > LIMIT_VERTICES) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the scene stores more than the limit of %d triangles or %d vertices",
                         LIMIT_TRIANGLES, LIMIT_VERTICES);
    }
    return array_push(&planner->layout->copies, copy, error);
}

/* In triangles. A copy takes every vertex, and a mesh may hold many that it does not use. */
static uint64_t shape_copy_cost(const Mesh *mesh) {
    if (!mesh) {
        return SHAPE_COST;
    }
    const uint64_t soup = mesh->vertex_count / 3;
    return SHAPE_COST + (soup > mesh->triangle_count ? soup : mesh->triangle_count);
}

static void tally_objects(Planner *planner) {
    const Scene *scene = planner->scene;
    uint64_t *world_triangles = &planner->layout->world_triangles;
    for (uint32_t i = 0; i < scene->object_count; i++) {
        planner->objects[i].first_shape = planner->objects[i].tree = NO_INDEX;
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
        object->cost += shape_copy_cost(mesh) + shape_cut(planner, shape).piece_count;
        object->light_cost += shape_emits(shape) ? shape_copy_cost(mesh) : 0;
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        ObjectTally *object = &planner->objects[scene->instances.items[i].object];
        object->instances++;
        object->moves |= scene->instances.items[i].motion != 0;
        *world_triangles += object->triangles;
    }
}

static TreePlan tree_open(const SceneLayout *layout) {
    return (TreePlan){.first_copy = (uint32_t)layout->copies.count,
                      .first_primitive = (uint32_t)layout->primitive_count};
}

static bool tree_close(SceneLayout *layout, TreePlan tree, Error *error) {
    tree.copy_count = (uint32_t)layout->copies.count - tree.first_copy;
    tree.primitive_count = (uint32_t)layout->primitive_count - tree.first_primitive;
    return array_push(&layout->trees, tree, error);
}

/* Takes shapes off the object's list and into a tree. Those that stay on it get flattened. */
static bool plan_object_tree(Planner *planner, ObjectTally *object, bool leaves_lights,
                             Error *error) {
    SceneLayout *layout = planner->layout;
    const TreePlan tree = tree_open(layout);
    for (uint32_t *link = &object->first_shape; *link != NO_INDEX;) {
        const Shape *shape = &planner->scene->shapes.items[*link];
        if (leaves_lights && shape_emits(shape)) {
            link = &planner->next_shapes[*link];
        } else if (place(planner, shape, shape->transform, 0, error)) {
            *link = planner->next_shapes[*link];
        } else {
            return false;
        }
    }
    if (layout->copies.count == tree.first_copy) {
        return true;
    }
    object->tree = (uint32_t)layout->trees.count;
    return tree_close(layout, tree, error);
}

static bool spend(uint64_t *budget, uint64_t amount) {
    const bool fits = amount <= *budget;
    *budget -= fits ? amount : 0;
    return fits;
}

/* Lights too are faster to sample in one tree, so they may be flattened where the rest is not. */
static bool plan_objects(Planner *planner, Error *error) {
    uint64_t budget = FLATTENING_BUDGET;
    uint64_t light_budget = LIGHT_BUDGET;
    for (uint32_t i = 0; i < planner->scene->object_count; i++) {
        ObjectTally *object = &planner->objects[i];
        if (object->instances == 0) {
            continue;
        }
        const uint64_t extra = object->instances - 1;
        const bool flattens_lights =
            !planner->layout->is_movable && spend(&light_budget, extra * object->light_cost);
        const bool flattens_all =
            flattens_lights && !object->moves && spend(&budget, extra * object->cost);
        if (!flattens_all && !plan_object_tree(planner, object, flattens_lights, error)) {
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
    SceneLayout *layout = planner->layout;
    const TreePlan tree = tree_open(layout);
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        if (shape->object == NO_INDEX && !place(planner, shape, shape->transform, 0, error)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const Instance *instance = &scene->instances.items[i];
        const KeptInstance kept = {instance->to_world, planner->objects[instance->object].tree,
                                   instance->label, i, instance->motion};
        if (!flatten_instance(planner, instance, error) ||
            (kept.tree != NO_INDEX && !array_push(&layout->instances, kept, error))) {
            return false;
        }
    }
    const KeptInstance still = {affine_identity(), (uint32_t)layout->trees.count, 0, NO_INDEX, 0};
    return (!layout->is_movable || array_push(&layout->instances, still, error)) &&
           tree_close(layout, tree, error);
}

bool layout_plan(const Scene *scene, bool movable, SceneLayout *layout, SceneCounts *counts,
                 Error *error) {
    layout->is_movable = movable && scene->instances.count > 0;
    Planner planner = {
        .scene = scene,
        .layout = layout,
        .counts = counts,
        .objects = memory_zeroed(scene->object_count, sizeof(ObjectTally), error),
        .next_shapes = memory_zeroed(scene->shapes.count, sizeof(uint32_t), error),
        .cuts = curve_cuts_plan(scene, error),
        .last_label = scene_last_label(scene),
    };
    bool ok = planner.objects && planner.next_shapes && planner.cuts;
    if (ok) {
        tally_objects(&planner);
        ok = plan_objects(&planner, error) && plan_world(&planner, error);
    }
    counts->surfaces = layout->copies.count;
    free(planner.objects);
    free(planner.next_shapes);
    free(planner.cuts);
    return ok;
}

void layout_free(SceneLayout *layout) {
    array_free(&layout->copies);
    array_free(&layout->trees);
    array_free(&layout->instances);
}
