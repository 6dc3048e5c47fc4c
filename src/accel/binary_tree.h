/* A binary BVH with one reference in each leaf: what the wide tree is made from. */
#pragma once

#include "accel/reference.h"
#include "base/error.h"
#include "kernel/geometry/bvh_types.h"

enum {
    /* Three levels always fit one wide node. */
    BINARY_MAX_DEPTH = 3 * BVH_MAX_DEPTH,
    /* A subtree with fewer references is not worth another thread: to build, and to walk once. */
    BUILD_TASK_SIZE = 1024,
    WALK_TASK_SIZE = 8192,
};

/* The index of a node, or of a reference with LINK_LEAF added. */
typedef uint32_t Link;
#define LINK_LEAF 0x80000000U

typedef struct BinaryNode {
    Bounds bounds;
    Link children[2];
    uint32_t reference_count; /* An estimate until the collapse. */
    /* The rest is set by the collapse. */
    uint32_t wide_descendants; /* If this becomes a wide node. */
    /* At n - 1: how many of n slots go to the first child, or 0 to stay whole in one slot. */
    uint8_t first_share[BVH_WIDTH];
} BinaryNode;

typedef struct BinaryTree {
    Reference *references;
    BinaryNode *nodes;
    Link root;
} BinaryTree;

/* `count` must not be 0. The caller frees the tree whether or not this succeeds. */
bool binary_tree_build(const Primitive *primitives, uint32_t count, BinaryTree *tree, Error *error);
void binary_tree_free(BinaryTree *tree);

static inline bool link_is_leaf(Link link) {
    return link & LINK_LEAF;
}

static inline Reference link_reference(const BinaryTree *tree, Link link) {
    return tree->references[link & ~LINK_LEAF];
}

static inline uint32_t link_reference_count(const BinaryTree *tree, Link link) {
    return link_is_leaf(link) ? 1 : tree->nodes[link].reference_count;
}

static inline Bounds link_bounds(const BinaryTree *tree, Link link) {
    return link_is_leaf(link) ? box_bounds(reference_box(link_reference(tree, link)))
                              : tree->nodes[link].bounds;
}

/* May make the tree deeper than BINARY_MAX_DEPTH. */
bool reinsertion_improve(BinaryTree *tree, uint32_t primitive_count, Error *error);

typedef enum CollapseRule {
    COLLAPSE_BY_COST,
    COLLAPSE_BY_LEVELS, /* Three binary levels to each wide node. */
} CollapseRule;

/* Records the choices in the tree's nodes. Returns the depth of the wide tree. */
int collapse_plan(BinaryTree *tree, CollapseRule rule);

/* The subtrees in the slots of the wide node that `link` becomes. Returns how many. */
int collapse_children(const BinaryTree *tree, Link link, Link children[BVH_WIDTH]);

/* Whether a subtree that has a slot to itself is a wide node, and not a leaf. */
static inline bool collapse_is_inner(const BinaryTree *tree, Link link) {
    return !link_is_leaf(link) && tree->nodes[link].first_share[0];
}
