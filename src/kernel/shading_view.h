/* The tables that textures and materials read, in the memory of the device that runs them. */
#pragma once

#include "kernel/material/material_types.h"

typedef struct ShadingView {
    const Material *materials;
    const Texture *textures;
    const TextureImage *images;
    const float *tables; /* Worked out on the host; materials know their own offsets. */
} ShadingView;
