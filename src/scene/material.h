/* The parameters of a material that can have textures. */
#pragma once

#include "scene/scene.h"

enum {
    MATERIAL_MOST_INPUTS = 20
};

/* It ends with NULL. */
typedef struct MaterialInputs {
    Input *items[MATERIAL_MOST_INPUTS + 1];
} MaterialInputs;

/* At least those that its kind reads. */
MaterialInputs material_inputs(Material *material);
