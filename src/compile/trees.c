/* Builds a BVH for each instanced object and one for the world, and joins them in one array. */
#include "accel/bvh.h"
#include "base/parallel.h"
#include "compile/compile.h"
#include "math/matrix.h"

Primitive primitive_for_bounds(Bounds bounds, uint32_t tag) {
    const Vec3 reach = vec3_max(vec3_abs(bounds.low), vec3_abs(bounds.high));
    if (bounds_is_empty(bounds) || !(reach.x + reach.y + reach.z < 0x1p50f)) {
        const Vec3 point = vec3(0.0f, 0.0f, 0.0f);
        return primitive_make(point, point, point, (uint32_t)PRIMITIVE_TRIANGLE << TAG_KIND_SHIFT);
    }
    const Vec3 high = vec3_madd(reach, 0x1p-20f, bounds.high);
    return primitive_make(vec3_madd(reach, -0x1p-20f, bounds.low), high, high, tag);
}

static bool tree_build(TreePlan plan, const Primitive *primitives, Bvh *tree, Error *error) {
    return bvh_build(primitives + plan.first_primitive, plan.primitive_count, tree, error);
}

typedef struct ForestBuild {
    const TreePlan *plans;
    const Primitive *primitives;
    Bvh *trees;
} ForestBuild;

static bool build_object_tree(void *context, size_t index, Error *error) {
    const ForestBuild *build = context;
    return tree_build(build->plans[index], build->primitives, &build->trees[index], error);
}

/* Until the trees are joined, an instance's root is the index of its tree. */
static void write_instances(const Scene *scene, const Layout *layout, const Bvh *trees,
                            TreeInstance *instances, Primitive *primitives) {
    uint32_t count = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const Instance *instance = &scene->instances.items[i];
        const uint32_t tree = layout->object_trees[instance->object];
        if (tree == NO_INDEX) {
            continue;
        }
        Matrix to_object = matrix_identity();
        const bool has_volume = matrix_invert(matrix_from_affine(&instance->to_world), &to_object);
        const Bounds bounds =
            has_volume ? affine_bounds(&instance->to_world, trees[tree].bounds) : bounds_empty();
        instances[count] =
            (TreeInstance){matrix_to_affine(to_object), instance->to_world, tree, instance->label};
        primitives[count] =
            primitive_for_bounds(bounds, (uint32_t)PRIMITIVE_INSTANCE << TAG_KIND_SHIFT | count);
        count++;
    }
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

/* Puts the last tree, the world's, first, and gives the instances their roots. */
static bool trees_join(const Bvh *trees, size_t count, TreeInstance *instances,
                       size_t instance_count, Bvh *forest, Error *error) {
    size_t node_count = 0;
    size_t primitive_count = 0;
    for (size_t i = 0; i < count; i++) {
        node_count += trees[i].node_count;
        primitive_count += trees[i].primitive_count;
    }
    forest->nodes = memory_aligned(node_count, sizeof(BvhNode), error);
    forest->primitives = memory_aligned(primitive_count, sizeof(Primitive), error);
    uint32_t *roots = memory_zeroed(count, sizeof *roots, error);
    const bool ok = forest->nodes && forest->primitives && roots;
    for (size_t i = count; ok && i-- > 0;) {
        roots[i] = (uint32_t)forest->node_count;
        tree_append(&trees[i], forest);
    }
    for (size_t i = 0; ok && i < instance_count; i++) {
        instances[i].root = roots[instances[i].root];
    }
    free(roots);
    return ok;
}

bool trees_compile(const Scene *scene, const Layout *layout, Primitive *primitives,
                   SceneArrays *arrays, Bounds *bounds, Error *error) {
    const size_t count = layout->trees.count;
    const size_t instance_count = arrays->counts.instances;
    Bvh *trees = memory_zeroed(count, sizeof *trees, error);
    TreeInstance *instances = memory_aligned(instance_count, sizeof *instances, error);
    arrays->view.instances = instances;
    bool ok = trees && instances &&
              parallel_try(count - 1, build_object_tree,
                           &(ForestBuild){layout->trees.items, primitives, trees}, error);
    if (ok) {
        write_instances(scene, layout, trees, instances,
                        primitives + layout->primitive_count - instance_count);
        ok = tree_build(layout->trees.items[count - 1], primitives, &trees[count - 1], error);
        *bounds = trees[count - 1].bounds;
    }
    Bvh forest = {0};
    if (ok && count == 1) {
        forest = trees[0];
        trees[0] = (Bvh){0};
    } else if (ok) {
        ok = trees_join(trees, count, instances, instance_count, &forest, error);
    }
    arrays->view.nodes = forest.nodes;
    arrays->counts.nodes = forest.node_count;
    arrays->view.primitives = forest.primitives;
    arrays->counts.primitives = forest.primitive_count;
    for (size_t i = 0; trees && i < count; i++) {
        bvh_free(&trees[i]);
    }
    free(trees);
    return ok;
}
