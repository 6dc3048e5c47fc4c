/* The layout of a PLY file: its header, and a cursor over the values that follow. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "import/text.h"

enum {
    PLY_MAX_ELEMENTS = 16,
    PLY_MAX_PROPERTIES = 128,
    PLY_MAX_TEXTURES = 1024,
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

typedef struct PlyProperty {
    Word name;
    PlyType type, count_type;
    bool is_list;
} PlyProperty;

typedef struct PlyElement {
    Word name;
    size_t count;
    int property_count;
    PlyProperty properties[PLY_MAX_PROPERTIES];
} PlyElement;

typedef struct PlyHeader {
    int element_count;
    PlyElement elements[PLY_MAX_ELEMENTS];
    int texture_count;
    Word textures[PLY_MAX_TEXTURES]; /* File names, from "comment TextureFile" lines. */
} PlyHeader;

typedef struct PlyCursor {
    const char *at, *end;
    PlyEncoding encoding;
    /* Text has a record on each line, and numbers as `decimal_scan` reads them. pbrt's does not. */
    bool is_model;
    const char *start; /* Of the file. */
} PlyCursor;

/* Leaves the cursor on the first value. Refuses counts that the rest of the file cannot hold. */
bool ply_header_read(PlyCursor *cursor, PlyHeader *header, Error *error);

size_t ply_type_size(PlyType type);

bool ply_value_read(PlyCursor *cursor, PlyType type, Decimal *number, Error *error);

/* A value that must be a whole number from 0 to `limit` - 1. */
bool ply_index_read(PlyCursor *cursor, PlyType type, const char *what, uint32_t limit,
                    uint32_t *index, Error *error);
bool ply_property_skip(PlyCursor *cursor, const PlyProperty *property, Error *error);

/* Call these round each record. The second says whether a line had values to spare. */
void ply_record_begin(PlyCursor *cursor);
bool ply_record_end(PlyCursor *cursor);

/* The line of the last value read, or 0 within binary data. */
int ply_cursor_line(const PlyCursor *cursor);
