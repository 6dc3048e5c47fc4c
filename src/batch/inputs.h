/* The scenes that a batch's inputs name, each with the name of its output folder. */
#pragma once

#include "base/memory.h"

typedef struct ListedScene {
    char *source;
    char *name;         /* A relative path, which no other scene without a problem has. */
    const char *folder; /* The input folder that it was found in, or "". */
    char *problem;      /* Why it cannot be rendered, or NULL. */
} ListedScene;

/* Empty when zeroed. */
typedef struct SceneList {
    ARRAY(ListedScene) scenes; /* In the order of their names' bytes, on every machine. */
    ARRAY(char *) folders, list_files;
} SceneList;

/* An input is a scene, a folder, or "@FILE". The folder `out` is not searched. Only a list that
 * cannot be read is a failure. `list` needs freeing whatever the result. */
bool scene_list_read(char *const *inputs, int count, const char *out, SceneList *list,
                     Error *error);
void scene_list_free(SceneList *list);
