/* What a PLY file (Turk 1994) holds: text, or binary in either byte order, with properties of any
 * type and in any order. Safe on several threads. */
#pragma once

#include "import/ply_format.h"
#include "import/polygon.h"
#include "scene/scene.h"

typedef struct PlyOptions {
    bool is_model; /* Otherwise it is a pbrt mesh, which has no colours and no data on faces. */
    bool wants_remainders;
} PlyOptions;

/* Colours are as the file shows them, from 0 to 1. The arrays of faces are empty or whole. */
typedef struct PlyContents {
    PlyHeader header; /* It points into the file. */
    Mesh vertices;    /* With no triangles. */
    Vec3
        *remainders; /* What rounding took from each position; NULL if it can have taken nothing. */
    Polygons faces;
    ARRAY(Vec2) corner_uvs;
    ARRAY(Rgb) face_colours;
    ARRAY(uint32_t) face_textures; /* Among the header's, or NO_INDEX. */
    bool has_material;
    Rgb material_colour;
    bool has_lines;        /* Faces with fewer than three corners, which are left out. */
    bool has_spare_values; /* On a line of text. */
} PlyContents;

/* NULL on failure, when the error names the file and any line. */
PlyContents *ply_contents_read(const char *name, const void *bytes, size_t size, PlyOptions options,
                               Error *error);
void ply_contents_free(PlyContents *contents);
