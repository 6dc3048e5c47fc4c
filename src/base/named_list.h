/* Choosing one of a file's animations, variants or the like, by name or else by index. */
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct NamedList {
    const char *noun; /* For messages. It is also the field of the error. */
    size_t count;
    const char *(*name)(const void *context, size_t index); /* NULL for one with no name. */
    const void *context;
} NamedList;

/* A NULL `choice` is the first. The error lists what there is. */
bool named_list_find(const NamedList *list, const char *choice, size_t *index, Error *error);
