/* Builds a small subtree from the bottom up, always joining the pair with the smallest box. For a
 * few references this is both quicker and better than binning. Walter et al. 2008, Fast
 * Agglomerative Clustering for Rendering. */
#pragma once

#include "accel/binary_tree.h"

enum {
    MAX_CLUSTER_SIZE = 8
};

/* Takes `count` references from `first_reference` on, and `count - 1` nodes. Returns the root. */
Link cluster_build(BinaryTree *tree, uint32_t first_reference, uint32_t count, uint32_t first_node);
