/* Finds the files that a model names. Models name them by paths on the author's machine, with
 * backslashes and in any case, and archives move them. */
#pragma once

#include "base/input_log.h"
#include "base/name_table.h"
#include "import/text.h"

/* Zero all but the first two members. */
typedef struct AssetFinder {
    const char *model_path;
    const InputLog *inputs;
    /* A folder is listed once, since it may hold a whole data set. */
    NameTable listed_folders, folded_entries;
    ARRAY(char *) spellings; /* Of each entry. */
    NameTable identities;
    ARRAY(char *) paths; /* Of each file that was found. */
} AssetFinder;

/* Sets `*file` to its place in `paths`, which is the same however it is spelt, or to NO_INDEX if
 * there is no such file. Fails if it can only be outside the folder to which reading is confined.
 */
bool asset_find(AssetFinder *finder, Word name, uint32_t *file, Error *error);
void asset_finder_free(AssetFinder *finder);
