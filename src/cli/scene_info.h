/* What `info` says of a scene, for people and for scripts. */
#pragma once

#include <jansson.h>

#include "render/loaded_scene.h"

void scene_info_print(const LoadedScene *loaded);

/* NULL if memory runs out. */
json_t *scene_info_json(const LoadedScene *loaded, int format);
