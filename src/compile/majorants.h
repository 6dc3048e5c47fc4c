/* Bounds the density of each volume, cell by cell. */
#pragma once

#include "compile/scene_arrays.h"
#include "scene/scene.h"

/* Sets the majorants of `arrays`, even on failure, and their places in `volumes`, which is a copy
 * of the scene's. */
bool majorants_build(const Scene *scene, Volume *volumes, SceneArrays *arrays, Error *error);
