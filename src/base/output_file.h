/* Writes a file whole or not at all: to a temporary name beside it, then renamed. A symbolic
 * link is written through, a file keeps its permissions, and one that is read-only is refused.
 * Threads, processes and machines may write into one folder at once. */
#pragma once

#include <stdio.h>

#include "base/error.h"

typedef struct OutputFile {
    FILE *stream; /* Writes need no check of their own: `output_file_commit` sees any failure. */
    const char *path;
    char *real_path, *temporary_path;
} OutputFile;

/* Makes missing parent folders. `path` must outlive `file`, which needs a commit or a discard. */
bool output_file_open(OutputFile *file, const char *path, Error *error);

/* Closes `file`. On failure an earlier file at the path is left as it was. */
bool output_file_commit(OutputFile *file, Error *error);
void output_file_discard(OutputFile *file);

/* A commit that waits for the disk, so that a power cut leaves the old file or the new one. */
bool output_file_commit_durably(OutputFile *file, Error *error);

/* Removes the temporary files of processes that were killed while they wrote `path`. */
void output_file_remove_leftovers(const char *path);

bool output_file_save(const char *path, const void *bytes, size_t size, Error *error);

/* Fails as `output_file_open` would, so that a bad path is refused before the work. */
bool output_file_probe(const char *path, Error *error);

/* The absolute path, with no link, "." or ".." in it, that writing to `path` would fill. Neither
 * the file nor its folders need exist. For the caller to free. */
char *output_file_real_path(const char *path, Error *error);
