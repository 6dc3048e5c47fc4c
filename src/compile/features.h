/* Which features a scene needs, read off what has been compiled. No other file sets a bit. */
#pragma once

#include "compile/scene_arrays.h"

/* Of all that no view changes. `materials` is the union over those that shapes use. */
Features world_features(const SceneArrays *arrays, Features materials);

/* What a view adds. */
Features placement_features(const SceneArrays *arrays);
