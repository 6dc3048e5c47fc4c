/* The parameters of a material that can have textures. */
#pragma once

#include "scene/scene.h"

/* What a concentration of 1 absorbs in each radius of a hair. d'Eon et al. 2011. */
#define EUMELANIN rgb(0.419f, 0.697f, 1.37f)
#define PHEOMELANIN rgb(0.187f, 0.4f, 1.05f)

enum {
    MATERIAL_MOST_INPUTS = 20
};

/* It ends with NULL. */
typedef struct MaterialInputs {
    Input *items[MATERIAL_MOST_INPUTS + 1];
} MaterialInputs;

/* At least those that its kind reads. */
MaterialInputs material_inputs(Material *material);
