/* JSON files, through Jansson. Values are the caller's to release with `json_decref`. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"

/* Errors are "file:line: cause". A byte order mark is skipped. A key given twice is an error. */
json_t *json_file_read(const char *path, Error *error);
json_t *json_file_parse(const char *name, const char *text, size_t size, Error *error);

/* For other programs' files, of which no valid one is refused. Of two equal keys the last counts,
 * and every number is a real. What Jansson cannot hold gets a stand-in: U+FFFD for an escaped NUL
 * or a lone surrogate, "?" for a byte that is not UTF-8, 1e308 for a larger number, and 0 for what
 * is nested over a thousand deep. */
json_t *json_file_parse_foreign(const char *name, const char *text, size_t size, Error *error);

/* Writes `root` whole or not at all, and releases it. A NULL `root`, which is how Jansson's
 * constructors fail, is reported as a lack of memory. */
bool json_file_write(const char *path, json_t *root, Error *error);

/* The same, to a stream whose write errors the caller checks. */
bool json_print(FILE *stream, json_t *root, Error *error);

/* A string from any bytes, such as a path: what is not UTF-8 becomes U+FFFD. */
json_t *json_text(const char *text);

/* A number, or null for a NaN or an infinity, which JSON cannot hold. */
json_t *json_figure(double value);

/* These take over `value`. If it is NULL or cannot be added, they release the container and set it
 * to NULL, so that one check at the end covers a whole document. */
void json_put(json_t **object, const char *key, json_t *value);
void json_list_add(json_t **array, json_t *value);
