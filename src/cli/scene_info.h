/* What `info` says of a scene, for people and for scripts. */
#pragma once

#include <jansson.h>

#include "tessera/tessera.h"

typedef struct SceneFacts {
    const TesseraSceneInfo *scene;
    const TesseraViewInfo *view; /* The one that `render` would take. */
} SceneFacts;

void scene_info_print(SceneFacts facts);

/* NULL if memory runs out. */
json_t *scene_info_json(SceneFacts facts, int format);
