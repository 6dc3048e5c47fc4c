/* Reads whole files. Safe to call from several threads. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* The most that one file may hold, after decompression. */
#define INPUT_FILE_MAX_BYTES ((size_t)8 << 30)

/* A gzip file may inflate to so many times its size, and so many bytes more. */
#define INPUT_FILE_MAX_INFLATION 100
#define INPUT_FILE_FREE_INFLATION ((size_t)256 << 20)

/* `data` is the caller's to free. A NUL follows its `size` bytes. */
typedef struct Bytes {
    char *data;
    size_t size;
} Bytes;

/* Reads `path`, inflating it if it is gzip data named .gz. The error names the file. Anything
 * but a regular file is refused unopened, since a FIFO or a device could block for ever. */
bool input_file_load(const char *path, Bytes *bytes, Error *error);

/* Refuses, by name, what a failed download leaves in place of a file. */
bool input_file_check(const char *path, Bytes bytes, Error *error);

/* Both. */
bool input_file_read(const char *path, Bytes *bytes, Error *error);

/* `text` without a leading UTF-8 byte order mark. */
const char *text_skip_bom(const char *text);
