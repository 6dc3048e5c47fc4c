/* report.jsonl, with a line for each scene. Shards on many machines may write to it at once. */
#pragma once

#include "base/json.h"
#include "batch/inputs.h"

#define REPORT_NAME "report.jsonl"
#define CONTACT_SHEET_NAME "index.html"

/* A line without its warnings or time, or NULL. `failure` is NULL for a scene that is done. */
json_t *report_line_make(const char *name, const char *source, const char *failure);

/* As text, with the time added, for the caller to free. It releases `line`, which may be NULL. */
char *report_line_finish(json_t *line, double seconds, Error *error);

/* Makes the folder and the file, to show that they can be written. */
bool report_create(const char *out, Error *error);

bool report_append(const char *out, const char *line, Error *error);

/* Leaves only each scene's latest line, and writes the contact sheet. A scene in `finished` that
 * has no line to say so, because a process was killed, gets one from its folder. */
bool report_settle(const char *out, const ListedScene *const *finished, size_t finished_count,
                   Error *error);
