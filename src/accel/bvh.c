/* Writes out the wide tree, depth first. The collapse has counted what each subtree holds, so every
 * task knows its place. */
#include "accel/bvh.h"

#include "accel/binary_tree.h"
#include "base/memory.h"
#include "base/parallel.h"

enum {
    GRID_STEPS = UINT8_MAX,
    STEP_SHIFT = 16, /* The bits of a float that a step drops. */
};

/* Far above the rounding of a few operations on doubles, and far below one step. */
static const double MARGIN = 0x1p-40;

/* How far a point lies toward the corner that rays suited to the slot come from. */
static float slot_score(Vec3 offset, int slot) {
    return (slot & 1 ? offset.x : -offset.x) + (slot & 2 ? offset.y : -offset.y) +
           (slot & 4 ? offset.z : -offset.z);
}

/* Swaps the contents of two slots for as long as that raises the total score. */
static void improve_by_swaps(float scores[][BVH_WIDTH], int rows[BVH_WIDTH]) {
    bool improved = true;
    for (int round = 0; round < BVH_WIDTH && improved; round++) {
        improved = false;
        for (int a = 0; a < BVH_WIDTH; a++) {
            for (int b = a + 1; b < BVH_WIDTH; b++) {
                const int row = rows[a];
                if (scores[row][b] + scores[rows[b]][a] > scores[row][a] + scores[rows[b]][b]) {
                    rows[a] = rows[b];
                    rows[b] = row;
                    improved = true;
                }
            }
        }
    }
}

/* Fills `child_in_slot` with indices into `children`, and with -1 for unused slots. */
static void wide_node_assign_slots(const Bounds *children, const bool *is_inner, int count,
                                   int child_in_slot[BVH_WIDTH]) {
    /* Leaves are tested before any inner child, so their slots do not matter. */
    Vec3 sum = {0};
    int inner_count = 0;
    for (int i = 0; i < count; i++) {
        sum = is_inner[i] ? vec3_add(sum, bounds_centre(children[i])) : sum;
        inner_count += is_inner[i];
    }
    int rows[BVH_WIDTH] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (inner_count > 1) {
        const Vec3 middle = vec3_scale(sum, 1.0f / (float)inner_count);
        float scores[BVH_WIDTH][BVH_WIDTH] = {0};
        for (int i = 0; i < count; i++) {
            for (int slot = 0; slot < BVH_WIDTH && is_inner[i]; slot++) {
                scores[i][slot] = slot_score(vec3_sub(bounds_centre(children[i]), middle), slot);
            }
        }
        improve_by_swaps(scores, rows);
    }
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        child_in_slot[slot] = rows[slot] < count ? rows[slot] : -1;
    }
}

/* The next step above what spans `size`. Doubles hold every difference and ratio of floats. */
static uint16_t step_for(double size) {
    const float least = max_float((float)(size / GRID_STEPS * (1.0 + 0x1p-20)), FLT_MIN);
    return (uint16_t)((float_bits(least) >> STEP_SHIFT) + 1);
}

/* Sets the origin, steps and planes. In exact arithmetic, the planes enclose each child. */
static void wide_node_quantise(BvhNode *node, const Bounds *children, int count,
                               const int child_in_slot[BVH_WIDTH]) {
    Bounds bounds = children[0];
    for (int i = 1; i < count; i++) {
        bounds = bounds_union(bounds, children[i]);
    }
    node->origin = bounds.low;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double origin = vec3_at(bounds.low, axis);
        node->step[axis] = step_for(vec3_at(bounds.high, axis) - origin);
        const double scale = 1.0 / float_from_bits((uint32_t)node->step[axis] << STEP_SHIFT);
        for (int slot = 0; slot < BVH_WIDTH; slot++) {
            if (child_in_slot[slot] < 0) {
                node->planes[axis].low[slot] = GRID_STEPS;
                node->planes[axis].high[slot] = 0;
                continue;
            }
            const Bounds *child = &children[child_in_slot[slot]];
            const double low = (vec3_at(child->low, axis) - origin) * scale;
            const double high = (vec3_at(child->high, axis) - origin) * scale;
            node->planes[axis].low[slot] = (uint8_t)(low * (1.0 - MARGIN));
            node->planes[axis].high[slot] = (uint8_t)ceil(high * (1.0 + MARGIN));
        }
    }
}

typedef struct WideWriter {
    const BinaryTree *tree;
    const Primitive *primitives;
    Bvh *bvh;
} WideWriter;

/* The next free node and primitive. */
typedef struct WideCursor {
    uint32_t node, primitive;
} WideCursor;

static void write_leaf(const WideWriter *writer, Link link, WideCursor *cursor) {
    if (link_is_leaf(link)) {
        const int32_t index = link_reference(writer->tree, link)[REFERENCE_PRIMITIVE];
        writer->bvh->primitives[cursor->primitive++] = writer->primitives[index];
        return;
    }
    write_leaf(writer, writer->tree->nodes[link].children[0], cursor);
    write_leaf(writer, writer->tree->nodes[link].children[1], cursor);
}

/* Writes a node and its leaves. Returns how many inner children it has, which go to `inner`. */
static int write_node(const WideWriter *writer, Link link, BvhNode *node, WideCursor *cursor,
                      Link *inner) {
    const BinaryTree *tree = writer->tree;
    Link children[BVH_WIDTH];
    Bounds bounds[BVH_WIDTH];
    bool is_inner[BVH_WIDTH];
    const int count = collapse_children(tree, link, children);
    for (int i = 0; i < count; i++) {
        bounds[i] = link_bounds(tree, children[i]);
        is_inner[i] = collapse_is_inner(tree, children[i]);
    }
    int child_in_slot[BVH_WIDTH];
    wide_node_assign_slots(bounds, is_inner, count, child_in_slot);
    *node = (BvhNode){.first_child = cursor->node, .first_primitive = cursor->primitive};
    wide_node_quantise(node, bounds, count, child_in_slot);

    int inner_count = 0;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        const int i = child_in_slot[slot];
        if (i >= 0 && is_inner[i]) {
            node->occupied |= 1U << (BVH_INNER_SHIFT + slot);
            inner[inner_count++] = children[i];
        } else if (i >= 0) {
            const uint32_t bits = (1U << link_reference_count(tree, children[i])) - 1;
            node->occupied |= bits << (BVH_LEAF_SIZE * slot);
            write_leaf(writer, children[i], cursor);
        }
    }
    cursor->node += inner_count;
    return inner_count;
}

typedef struct WideChildren {
    const WideWriter *writer;
    BvhNode *nodes;
    Link links[BVH_WIDTH];
    WideCursor cursors[BVH_WIDTH];
} WideChildren;

static void write_subtree(const WideWriter *writer, Link link, BvhNode *node, WideCursor cursor);

static void write_child(void *context, size_t index) {
    const WideChildren *inner = context;
    write_subtree(inner->writer, inner->links[index], &inner->nodes[index], inner->cursors[index]);
}

static void write_subtree(const WideWriter *writer, Link link, BvhNode *node, WideCursor cursor) {
    WideChildren inner = {.writer = writer, .nodes = &writer->bvh->nodes[cursor.node]};
    const int count = write_node(writer, link, node, &cursor, inner.links);
    for (int i = 0; i < count; i++) {
        const BinaryNode *source = &writer->tree->nodes[inner.links[i]];
        inner.cursors[i] = cursor;
        cursor.node += source->wide_descendants;
        cursor.primitive += source->reference_count;
    }
    if (link_reference_count(writer->tree, link) >= WALK_TASK_SIZE) {
        parallel_for(count, write_child, &inner);
        return;
    }
    for (int i = 0; i < count; i++) {
        write_child(&inner, i);
    }
}

static bool bvh_allocate(Bvh *bvh, Error *error) {
    bvh->nodes = memory_aligned(bvh->node_count, sizeof *bvh->nodes, error);
    bvh->primitives = memory_aligned(bvh->primitive_count, sizeof *bvh->primitives, error);
    if (!bvh->nodes || !bvh->primitives) {
        bvh_free(bvh);
        return false;
    }
    return true;
}

static bool write_tree(const BinaryTree *tree, const Primitive *primitives, Bvh *bvh,
                       Error *error) {
    const Link root = tree->root;
    bvh->node_count = 1 + (link_is_leaf(root) ? 0 : tree->nodes[root].wide_descendants);
    bvh->primitive_count = link_reference_count(tree, root);
    bvh->bounds = link_bounds(tree, root);
    if (!bvh_allocate(bvh, error)) {
        return false;
    }
    const WideWriter writer = {tree, primitives, bvh};
    write_subtree(&writer, root, bvh->nodes, (WideCursor){1, 0});
    return true;
}

static bool write_empty_tree(Bvh *bvh, Error *error) {
    if (!bvh_allocate(bvh, error)) {
        return false;
    }
    const uint16_t one = (uint16_t)(float_bits(1.0f) >> 16);
    bvh->nodes[0] = (BvhNode){.step = {one, one, one}};
    return true;
}

static bool plan_tree(const Primitive *primitives, uint32_t count, BinaryTree *tree, Error *error) {
    if (!binary_tree_build(primitives, count, tree, error) ||
        !reinsertion_improve(tree, count, error)) {
        return false;
    }
    if (collapse_plan(tree, COLLAPSE_BY_COST) <= BVH_MAX_DEPTH) {
        return true;
    }
    /* Only contrived input gets here. The tree as first built always fits, taken by levels. */
    binary_tree_free(tree);
    if (!binary_tree_build(primitives, count, tree, error)) {
        return false;
    }
    collapse_plan(tree, COLLAPSE_BY_LEVELS);
    return true;
}

bool bvh_build(const Primitive *primitives, size_t count, Bvh *bvh, Error *error) {
    *bvh = (Bvh){.node_count = 1, .bounds = bounds_empty()};
    if (count > (size_t)TAG_INDEX_MASK + 1) {
        return error_set(error, STATUS_BAD_INPUT, "%zu primitives are more than the limit of %d",
                         count, TAG_INDEX_MASK + 1);
    }
    if (count == 0) {
        return write_empty_tree(bvh, error);
    }
    BinaryTree tree;
    const bool built = plan_tree(primitives, (uint32_t)count, &tree, error) &&
                       write_tree(&tree, primitives, bvh, error);
    binary_tree_free(&tree);
    return built;
}

void bvh_free(Bvh *bvh) {
    free(bvh->nodes);
    free(bvh->primitives);
    *bvh = (Bvh){0};
}
