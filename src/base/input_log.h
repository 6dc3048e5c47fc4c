/* A record of the files that `input_file_read` reads, on any thread, while a scene loads. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

typedef struct InputRecord {
    char *path;
    uint64_t digest;
} InputRecord;

/* Empty when zeroed. */
typedef struct InputLog {
    ARRAY(InputRecord) records;
    bool wants_digest; /* Set it before recording. It costs a pass over every file. */
} InputLog;

/* Files go to `log` from now on, or nowhere if it is NULL. No thread may be reading one. */
void input_log_record(InputLog *log);
bool input_log_note(const char *path, const void *bytes, size_t size, Error *error);

/* Whether `path` leads to a file that was read. */
bool input_log_holds(const InputLog *log, const char *path);

/* One number for them all. It ignores their order, repeats and folders, and the name of the first,
 * so a scene may be moved or renamed. Checkpoints store it: it must not change between releases. */
uint64_t input_log_digest(InputLog *log);

void input_log_free(InputLog *log);
