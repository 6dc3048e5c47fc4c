/* Look-up by name: in the tables that a scene defines, and in constant ones. */
#pragma once

#include <stdint.h>

#include "import/pbrt/report.h"

typedef struct Name {
    const char *text;
    uint32_t index; /* Of what it stands for; NO_INDEX until the caller sets it. */
    bool defined;
    Place place; /* Of its definition, or else of its first use. */
} Name;

/* Names in order of first use. Empty when zeroed. */
typedef struct Names {
    ARRAY(Name) list;
    NameTable table;
} Names;

/* Finds the name or adds it. The result lasts until the next is added, and is NULL on failure. */
Name *names_use(Names *names, const char *text, Place place, Report *report);

/* The same, but refuses a second definition. `what` is such as "material". */
Name *names_define(Names *names, const char *what, const char *text, Place place, Report *report);

/* pbrt lets a name be used before it is defined, so this waits for the end of the scene. */
void names_check_defined(const Names *names, const char *what, Report *report);
void names_free(Names *names);

/* The row of an array whose first member, a string, equals `name`; or NULL. */
#define table_find(table, name) table_find_row(table, COUNT_OF(table), sizeof((table)[0]), name)
const void *table_find_row(const void *rows, size_t count, size_t size, const char *name);
