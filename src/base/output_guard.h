/* Keeps a command's outputs from replacing its inputs or each other, however the names are spelt:
 * through links, with "..", or in folders that do not exist yet.
 *
 * Add inputs and outputs in any order, and all of them before anything is written. An addition
 * fails, with STATUS_BAD_INPUT, if it clashes with an earlier one. A NULL path is ignored. */
#pragma once

#include "base/error.h"

/* Empty when zeroed. For one thread at a time. */
typedef struct OutputGuard {
    void *tree;
} OutputGuard;

bool output_guard_add_input(OutputGuard *guard, const char *path, Error *error);
bool output_guard_add_output(OutputGuard *guard, const char *path, Error *error);

/* Adds as inputs all the files that a scene was read from. */
bool output_guard_add_scene(OutputGuard *guard, const TesseraSceneInfo *scene, Error *error);

void output_guard_free(OutputGuard *guard);
