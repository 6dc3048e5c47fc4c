/* The tables that textures and materials read, in the memory of the device that runs them. */
#pragma once

#include "kernel/material/material_types.h"
#include "kernel/scene_arrays.h"

typedef struct ShadingView {
    SHADING_ARRAYS(SCENE_ARRAY_POINTER, )
} ShadingView;
