/* A compiled scene, in the memory of the device that traces it. */
#pragma once

#include "transport/bvh_types.h"
#include "transport/feature_mask.h"
#include "transport/geometry_types.h"
#include "transport/light_types.h"
#include "transport/medium_types.h"
#include "transport/shading_view.h"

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
