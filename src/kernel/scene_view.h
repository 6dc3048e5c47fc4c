/* A compiled scene, in the memory of the device that traces it. */
#pragma once

#include "kernel/feature_mask.h"
#include "kernel/geometry/bvh_types.h"
#include "kernel/geometry/geometry_types.h"
#include "kernel/lens_types.h"
#include "kernel/light/light_types.h"
#include "kernel/medium/medium_types.h"
#include "kernel/shading_view.h"
#include "math/motion.h"

typedef struct SceneView {
    Features features;
    GEOMETRY_ARRAYS(SCENE_ARRAY_POINTER, )
    LightView lights;
    ShadingView shading;
} SceneView;
