/* Builds the tree that kernel/light/light_tree.h walks. */
#pragma once

#include "kernel/light/light_types.h"
#include "math/bounds.h"

/* One light, as the tree bounds it. The cosines are as in LightCluster. */
typedef struct LightExtent {
    Bounds bounds;
    Vec3 axis;
    float cos_spread, cos_emission;
    float intensity; /* Above 0. */
    uint32_t light;
} LightExtent;

/* Fills `count` - 1 nodes, sets each light's trail, and returns the root. Reorders `extents`. */
uint32_t light_tree_build(LightExtent *extents, uint32_t count, LightNode *nodes, Light *lights);
