/* Repairs the greedy choices near the root, where rays spend most of their visits: each subtree in
 * turn is taken out and put back where it adds the least area. Bittner, Hapala and Havran 2013,
 * Fast Insertion-Based Optimization of Bounding Volume Hierarchies. */
#pragma once

#include "accel/binary_tree.h"

/* May make the tree deeper than BINARY_MAX_DEPTH. */
bool reinsertion_improve(BinaryTree *tree, uint32_t primitive_count, Error *error);
