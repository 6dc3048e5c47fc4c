/* The layout of a PLY file: its header, and a cursor over the values that follow. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    PLY_MAX_ELEMENTS = 16,
    PLY_MAX_PROPERTIES = 128,
};

typedef enum PlyEncoding {
    PLY_TEXT,
    PLY_NATIVE,
    PLY_SWAPPED,
} PlyEncoding;

typedef enum PlyType {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_INT64,
    PLY_UINT64,
    PLY_FLOAT32,
    PLY_FLOAT64,
} PlyType;

/* Points into the file. */
typedef struct PlyWord {
    const char *text;
    size_t length;
} PlyWord;

typedef struct PlyProperty {
    PlyWord name;
    PlyType type, count_type;
    bool is_list;
} PlyProperty;

typedef struct PlyElement {
    PlyWord name;
    size_t count;
    int property_count;
    PlyProperty properties[PLY_MAX_PROPERTIES];
} PlyElement;

typedef struct PlyHeader {
    int element_count;
    PlyElement elements[PLY_MAX_ELEMENTS];
} PlyHeader;

typedef struct PlyCursor {
    const char *at, *end;
    PlyEncoding encoding;
} PlyCursor;

/* Leaves the cursor on the first value. Refuses counts that the rest of the file cannot hold. */
bool ply_header_read(PlyCursor *cursor, PlyHeader *header, Error *error);

bool ply_word_is(PlyWord word, const char *text);
size_t ply_type_size(PlyType type);

bool ply_value_read(PlyCursor *cursor, PlyType type, double *value, Error *error);

/* A value that must be a whole number from 0 to `limit` - 1. */
bool ply_index_read(PlyCursor *cursor, PlyType type, const char *what, uint32_t limit,
                    uint32_t *index, Error *error);
bool ply_property_skip(PlyCursor *cursor, const PlyProperty *property, Error *error);
