/* Writes out the wide tree, depth first. The collapse has counted what each subtree holds, so every
 * task knows its place. */
#include "accel/bvh.h"

#include "accel/collapse.h"
#include "accel/reinsertion.h"
#include "accel/wide_node.h"
#include "base/memory.h"

typedef struct Writer {
    const BinaryTree *tree;
    const Primitive *primitives;
    Bvh *bvh;
} Writer;

/* The next free node and primitive. */
typedef struct Cursor {
    uint32_t node, primitive;
} Cursor;

static void write_leaf(const Writer *writer, Link link, Cursor *cursor) {
    if (link_is_leaf(link)) {
        const int32_t index = link_reference(writer->tree, link)[REFERENCE_PRIMITIVE];
        writer->bvh->primitives[cursor->primitive++] = writer->primitives[index];
        return;
    }
    write_leaf(writer, writer->tree->nodes[link].children[0], cursor);
    write_leaf(writer, writer->tree->nodes[link].children[1], cursor);
}

/* Writes a node and its leaves. Returns how many inner children it has, which go to `inner`. */
static int write_node(const Writer *writer, Link link, BvhNode *node, Cursor *cursor, Link *inner) {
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

static void write_subtree(const Writer *writer, Link link, BvhNode *node, Cursor cursor) {
    Link inner[BVH_WIDTH];
    const int inner_count = write_node(writer, link, node, &cursor, inner);
    for (int i = 0; i < inner_count; i++) {
        const Link child = inner[i];
        const BinaryNode *source = &writer->tree->nodes[child];
        BvhNode *target = &writer->bvh->nodes[node->first_child + i];
        if (source->reference_count >= TASK_SIZE) {
#pragma omp task
            write_subtree(writer, child, target, cursor);
        } else {
            write_subtree(writer, child, target, cursor);
        }
        cursor.node += source->wide_descendants;
        cursor.primitive += source->reference_count;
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
    const Writer writer = {tree, primitives, bvh};
#pragma omp parallel if (bvh->primitive_count >= TASK_SIZE)
#pragma omp single
    write_subtree(&writer, root, bvh->nodes, (Cursor){1, 0});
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
