/* Chooses which binary nodes become wide nodes and which become leaves, at the least total cost.
 * Ylitie, Karras and Laine 2017, Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide
 * BVHs, section 3.1. */
#pragma once

#include "accel/binary_tree.h"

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
