/* The geometry of one wide node: which child takes which slot, and their boxes on its grid. */
#pragma once

#include "kernel/geometry/bvh_types.h"
#include "math/bounds.h"

/* Fills `child_in_slot` with indices into `children`, and with -1 for unused slots. */
void wide_node_assign_slots(const Bounds *children, const bool *is_inner, int count,
                            int child_in_slot[BVH_WIDTH]);

/* Sets the origin, steps and planes. In exact arithmetic, the planes enclose each child. */
void wide_node_quantise(BvhNode *node, const Bounds *children, int count,
                        const int child_in_slot[BVH_WIDTH]);
