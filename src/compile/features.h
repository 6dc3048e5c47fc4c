/* Which features a scene needs, read off what has been compiled. No other file sets a bit. */
#pragma once

#include "compile/scene_arrays.h"

/* Of a prepared material. `materials_prepare` joins those of the materials that shapes use. */
Features material_features(const Material *material);

/* Of all else in the arrays of `groups`. */
Features scene_features(const SceneArrays *arrays, unsigned groups);
