/* The output folder of one scene. Its transforms.json is the mark of finished work: it is removed
 * before any picture is written, and comes last, whole, with a note of how the pictures were made.
 */
#pragma once

#include "batch/recipe.h"

#define SCENE_MARK_NAME "transforms.json"

typedef enum FolderState {
    FOLDER_UNFINISHED, /* Also if its scene has changed since. */
    FOLDER_FINISHED,
    FOLDER_OF_OTHER_WORK, /* Finished with other options, or from another file. */
} FolderState;

/* For the last, `why` is a message for the user. */
FolderState scene_folder_inspect(const char *folder, const char *source, const Recipe *recipe,
                                 Error *why);

/* Makes it, and clears what an earlier run left. Frames with no mark may be the user's, and go only
 * if it `may_overwrite`. STATUS_BAD_INPUT if the name is at fault. */
bool scene_folder_prepare(const char *folder, bool may_overwrite, Error *error);

/* The note for the mark, which holds `line` of the report. For the caller to free. */
char *scene_folder_note(const char *source, const char *recipe_text, json_t *line, Error *error);

/* The line that a finished folder's note holds, or NULL. */
json_t *scene_folder_report_line(const char *folder);
