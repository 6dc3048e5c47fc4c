/* An OBJ file as it is written: lists of attributes, and faces whose corners index each list. */
#pragma once

#include "import/model/model.h"

/* From 0, or NO_INDEX for none. Only `position` is sure to be in range. */
typedef struct ObjCorner {
    uint32_t position, uv, normal;
} ObjCorner;

/* Faces in a row that share their names. It ends where the next starts. */
typedef struct ObjRun {
    size_t first_face, first_corner;
    uint32_t material;
    uint32_t object, group; /* Among the `names`. */
} ObjRun;

typedef struct ObjContents {
    ARRAY(Vec3) positions, remainders, normals;
    ARRAY(Rgb) colours; /* Of the first so many positions. NaN stands for none. */
    ARRAY(Vec2) uvs;
    ARRAY(ObjCorner) corners;
    ARRAY(uint16_t) face_sizes;
    ARRAY(ObjRun) runs;
    NameTable names;
} ObjContents;

/* Adds a mesh for each pair of a label and a material. */
bool obj_meshes_add(Model *model, const ObjContents *contents);
