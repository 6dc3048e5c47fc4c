/* Simplifies a material's inputs, so that as few as possible need the texture graph. */
#pragma once

#include "scene/scene.h"

/* Folds constant nodes away and moves plain images into `prepared`. Returns which of
 * PART_COLOUR_IMAGE, PART_BUMP_IMAGE, PART_VARYING and PART_NODES the material then needs. */
Parts material_inputs_simplify(const Scene *scene, Material *material);

/* False for a texture slot, and for NO_INDEX. */
bool texture_needs_graph(const Scene *scene, uint32_t texture);
