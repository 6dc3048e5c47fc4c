/* A hash table that numbers names from 0, in the order of their first use. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

/* Empty when zeroed. */
typedef struct NameTable {
    ARRAY(char *) names; /* Owned. Each stays where it is. */
    uint32_t *slots;     /* Numbers, plus one. */
    size_t slot_count;
} NameTable;

/* Finds the name, or adds a copy. It is `length` bytes with no NUL among them, nor needed after. */
bool name_table_add(NameTable *table, const char *name, size_t length, uint32_t *number,
                    Error *error);

/* False, with `number` untouched, if it is not there. */
bool name_table_find(const NameTable *table, const char *name, size_t length, uint32_t *number);

void name_table_free(NameTable *table);
