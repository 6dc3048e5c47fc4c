/* Where the importer's errors and warnings go. The first error sticks and later ones are dropped,
 * so a directive can read all its parameters, and be checked once at its end. */
#pragma once

#include <string.h>

#include "base/warnings.h"

#define UPGRADE_HINT "this looks like a pbrt-v3 scene: convert it with `pbrt --upgrade`"

typedef struct Report {
    Warnings *warnings;
    Error *error;
    Error cause; /* Pass this to calls that can fail, and their result to `report_check`. */
    bool failed;
} Report;

/* Takes `cause` as the error, unless there is one. A place with no file adds nothing to it. */
static inline void report_cause(Report *report, Place place) {
    if (report->failed) {
        return;
    }
    report->failed = true;
    *report->error = report->cause;
    if (place.file) {
        error_locate(report->error, place);
    }
}

static inline bool report_check(Report *report, Place place, bool ok) {
    if (!ok) {
        report_cause(report, place);
    }
    return ok;
}

/* Evaluates to false. */
#define report_error(report, place, ...)                                                           \
    report_check(report, place, error_set(&(report)->cause, STATUS_BAD_INPUT, __VA_ARGS__))

#define report_warning(report, place, ...)                                                         \
    report_check(report, (Place){0},                                                               \
                 warnings_add((report)->warnings, place, &(report)->cause, __VA_ARGS__))

#define report_push(report, place, array, item)                                                    \
    report_check(report, place, array_push(array, item, &(report)->cause))

/* Zeroed memory, or NULL with the failure reported. */
static inline void *report_allocate(Report *report, Place place, size_t count, size_t size) {
    void *memory = memory_zeroed(count, size, &report->cause);
    report_check(report, place, memory != NULL);
    return memory;
}

/* A copy of `text`, or NULL with the failure reported. */
static inline char *report_copy(Report *report, Place place, const char *text) {
    const size_t size = strlen(text) + 1;
    char *copy = report_allocate(report, place, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}
