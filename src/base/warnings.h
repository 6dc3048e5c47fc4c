/* What a scene asks for and does not get: one entry for each kind, with its first place. */
#pragma once

#include "base/error.h"
#include "base/name_table.h"

typedef struct Warning {
    char *place; /* "file:line" */
    const char *message;
    size_t count;
} Warning;

/* Empty when zeroed. Not thread-safe. */
typedef struct Warnings {
    ARRAY(Warning) list;
    NameTable messages; /* In the order of `list`. */
    bool strict;
} Warnings;

/* Equal messages are one kind. When `strict` is set, fails with the message instead. */
bool warnings_add(Warnings *warnings, Place place, Error *error, const char *format, ...)
    PRINTF_LIKE(4);

void warnings_free(Warnings *warnings);
