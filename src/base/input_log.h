/* The files that one scene, or one environment, is read from. Every read goes through its log,
 * which keeps it within a folder if asked to, and remembers it. Safe on several threads.
 *
 * A NULL log reads anywhere and remembers nothing. */
#pragma once

#include <stdint.h>

#include "base/input_file.h"

typedef struct InputLog InputLog;

/* `main_path` is the file that names the others, and must be read first. Digests cost a pass over
 * every file. No file outside `confine_to` is read or looked at, unless that is NULL. */
InputLog *input_log_create(const char *main_path, bool wants_digest, const char *confine_to,
                           Error *error);
void input_log_destroy(InputLog *log);

/* `input_file_read`, after `input_log_allows`. */
bool input_log_read(InputLog *log, const char *path, Bytes *bytes, Error *error);

/* Fails, in the field "confine_to", if `path` leaves the folder, and in none if it cannot be
 * followed. Ask before any other use of a path that a file has given. The answer does not depend on
 * what exists outside. */
bool input_log_allows(const InputLog *log, const char *path, Error *error);

/* No thread may be reading through a log while the functions below look at it. */

/* The files in the order of their reads. A path has its real folder, and lasts as the log does. */
size_t input_log_count(const InputLog *log);
const char *input_log_path(const InputLog *log, size_t index);

/* Whether `path` leads to a file that was read. */
bool input_log_holds(const InputLog *log, const char *path);

/* Checkpoints store these, so neither may change between releases. Both ignore the order and the
 * repeats of reads, and let a scene be moved and its main file renamed. */
typedef struct InputDigests {
    uint64_t format_1; /* Blind to two files of one name that have swapped folders. */
    uint64_t current;
} InputDigests;

/* Over a scene's log, and then an environment's. NULL logs are skipped. */
bool input_logs_digest(const InputLog *const *logs, size_t count, InputDigests *digests,
                       Error *error);
