/* A compiled scene, in the memory of the device that traces it. */
#pragma once

#include "kernel/feature_mask.h"
#include "kernel/geometry/bvh_types.h"
#include "kernel/geometry/geometry_types.h"
#include "kernel/light/light_types.h"
#include "kernel/medium/medium_types.h"
#include "kernel/shading_view.h"

typedef struct SceneView {
    Features features;
    uint32_t node_count;
    const BvhNode *nodes; /* The world's tree, then those of instanced objects. */
    const Primitive *primitives;
    const Triangle *triangles;
    const Vertex *vertices;
    const VertexExtras *extras;
    const Quadric *quadrics;
    const TreeInstance *instances;
    const Surface *surfaces;
    const Medium *media;
    LightView lights;
    ShadingView shading;
} SceneView;
