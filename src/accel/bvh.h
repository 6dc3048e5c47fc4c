/* Builds compressed 8-wide BVHs, on all cores. The result does not depend on how many there are. */
#pragma once

#include "base/error.h"
#include "kernel/geometry/bvh_types.h"
#include "math/bounds.h"

typedef struct Bvh {
    BvhNode *nodes; /* The root is first. It exists even when there are no primitives. */
    size_t node_count;
    Primitive *primitives; /* In leaf order. A split triangle appears more than once. */
    size_t primitive_count;
    Bounds bounds;
} Bvh;

/* Coordinates must be finite. The tree is at most BVH_MAX_DEPTH deep. Safe on several threads. */
bool bvh_build(const Primitive *primitives, size_t count, Bvh *bvh, Error *error);
void bvh_free(Bvh *bvh);
