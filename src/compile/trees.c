/* Builds the BVHs: one for each object that is instanced, and the top tree over the world. */
#include "accel/bvh.h"
#include "base/parallel.h"
#include "compile/compile.h"
#include "scene/motion.h"

static Vec3 bounds_reach(Bounds bounds) {
    return vec3_max(vec3_abs(bounds.low), vec3_abs(bounds.high));
}

static bool bounds_are_traceable(Bounds bounds) {
    const Vec3 reach = bounds_reach(bounds);
    return !bounds_is_empty(bounds) && reach.x + reach.y + reach.z < 0x1p50f;
}

Primitive primitive_for_bounds(Bounds bounds, uint32_t tag) {
    const Vec3 reach = bounds_reach(bounds);
    if (!bounds_are_traceable(bounds)) {
        const Vec3 point = vec3(0.0f, 0.0f, 0.0f);
        return primitive_make(point, point, point, (uint32_t)PRIMITIVE_TRIANGLE << TAG_KIND_SHIFT);
    }
    const Vec3 high = vec3_madd(reach, 0x1p-20f, bounds.high);
    return primitive_make(vec3_madd(reach, -0x1p-20f, bounds.low), high, high, tag);
}

typedef struct ForestBuild {
    const TreePlan *plans;
    const Primitive *primitives;
    Bvh *trees;
} ForestBuild;

static bool build_object_tree(void *context, size_t index, Error *error) {
    const ForestBuild *build = context;
    const TreePlan *plan = &build->plans[index];
    return bvh_build(build->primitives + plan->first_primitive, plan->primitive_count,
                     &build->trees[index], error);
}

static void tree_append(const Bvh *tree, Bvh *forest) {
    for (size_t i = 0; i < tree->node_count; i++) {
        BvhNode node = tree->nodes[i];
        node.first_child += (uint32_t)forest->node_count;
        node.first_primitive += (uint32_t)forest->primitive_count;
        forest->nodes[forest->node_count + i] = node;
    }
    memcpy(forest->primitives + forest->primitive_count, tree->primitives,
           tree->primitive_count * sizeof(Primitive));
    forest->node_count += tree->node_count;
    forest->primitive_count += tree->primitive_count;
}

static bool trees_join(const Bvh *trees, size_t count, ObjectTree *objects, SceneArrays *arrays,
                       Error *error) {
    for (size_t i = 0; i < count; i++) {
        arrays->counts.object_nodes += trees[i].node_count;
        arrays->counts.object_primitives += trees[i].primitive_count;
    }
    Bvh forest = {
        .nodes = memory_aligned(arrays->counts.object_nodes, sizeof(BvhNode), error),
        .primitives = memory_aligned(arrays->counts.object_primitives, sizeof(Primitive), error),
    };
    arrays->view.object_nodes = forest.nodes;
    arrays->view.object_primitives = forest.primitives;
    if (!forest.nodes || !forest.primitives) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        objects[i].root = (uint32_t)forest.node_count;
        objects[i].bounds = trees[i].bounds;
        tree_append(&trees[i], &forest);
    }
    return true;
}

bool object_trees_compile(const SceneLayout *layout, const Primitive *primitives, TopLevel *top,
                          SceneArrays *arrays, Error *error) {
    const size_t count = layout->trees.count - !layout->is_movable;
    Bvh *trees = memory_zeroed(count, sizeof *trees, error);
    top->trees = memory_zeroed(count, sizeof *top->trees, error);
    ForestBuild build = {layout->trees.items, primitives, trees};
    const bool ok = trees && top->trees && parallel_try(count, build_object_tree, &build, error) &&
                    trees_join(trees, count, top->trees, arrays, error);
    for (size_t i = 0; trees && i < count; i++) {
        bvh_free(&trees[i]);
    }
    free(trees);
    return ok;
}

/* An instance with no volume, or out of reach, is left with a `to_world` of zeros. */
static TreeInstance instance_make(const KeptInstance *kept, const ObjectTree *tree,
                                  const Affine *to_world) {
    TreeInstance instance = {.root = tree->root, .label = kept->label, .light = NO_INDEX};
    Matrix to_object;
    if (matrix_invert(matrix_from_affine(to_world), &to_object) &&
        (bounds_is_empty(tree->bounds) ||
         bounds_are_traceable(affine_bounds(to_world, tree->bounds)))) {
        instance.to_object = matrix_to_affine(to_object);
        instance.to_world = *to_world;
    }
    return instance;
}

Bounds instance_sweep(const SceneView *scene, const TreeInstance *instance, Bounds box) {
    return instance->motion != 0 ? motion_sweep(&scene->motions[instance->motion - 1], box)
                                 : affine_bounds(&instance->to_world, box);
}

bool top_tree_compile(const TopLevel *top, const Affine *transforms, Primitive *primitives,
                      size_t count, SceneArrays *arrays, Bounds *bounds, Error *error) {
    TreeInstance *instances = memory_aligned(top->instance_count, sizeof *instances, error);
    arrays->view.instances = instances;
    arrays->counts.instances = top->instance_count;
    if (!instances) {
        return false;
    }
    uint32_t next_light = (uint32_t)top->lights.count;
    for (uint32_t i = 0; i < top->instance_count; i++) {
        const KeptInstance *kept = &top->instances[i];
        const ObjectTree *tree = &top->trees[kept->tree];
        const bool is_placed = transforms && kept->scene_index != NO_INDEX;
        const Affine *to_world = is_placed ? &transforms[kept->scene_index] : &kept->to_world;
        instances[i] = instance_make(kept, tree, to_world);
        instances[i].light = tree->light_count > 0 ? next_light++ : NO_INDEX;
        instances[i].motion = is_placed ? 0 : kept->motion;
        if (!bounds_is_empty(tree->bounds) &&
            (instances[i].motion != 0 || vec3_largest(vec3_abs(instances[i].to_world.x)) > 0.0f)) {
            primitives[count++] =
                primitive_for_bounds(instance_sweep(&arrays->view, &instances[i], tree->bounds),
                                     (uint32_t)PRIMITIVE_INSTANCE << TAG_KIND_SHIFT | i);
        }
    }
    Bvh tree;
    if (!bvh_build(primitives, count, &tree, error)) {
        return false;
    }
    arrays->view.nodes = tree.nodes;
    arrays->view.primitives = tree.primitives;
    arrays->counts.nodes = tree.node_count;
    arrays->counts.primitives = tree.primitive_count;
    *bounds = tree.bounds;
    return true;
}
