/* File names. Returned strings are the caller's to free. */
#pragma once

#include "base/error.h"

/* `name` under `folder`; an absolute `name` is kept as it is. */
char *path_join(const char *folder, const char *name, Error *error);

/* `name` relative to the folder that holds `file`; an absolute `name` is kept as it is. */
char *path_beside(const char *file, const char *name, Error *error);

/* The part after the last slash, within `path`. */
const char *path_name(const char *path);

/* Ignores letter case. `suffix` includes its dot. */
bool path_has_suffix(const char *path, const char *suffix);

bool path_starts_with(const char *path, const char *start);
