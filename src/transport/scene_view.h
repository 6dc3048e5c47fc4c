/* A compiled scene, in the memory of the device that traces it. */
#pragma once

#include "transport/bvh_types.h"
#include "transport/feature_mask.h"
#include "transport/shading_view.h"

typedef struct SceneView {
    Features features;
    const BvhNode *nodes;
    const Primitive *primitives;
    ShadingView shading;
} SceneView;
