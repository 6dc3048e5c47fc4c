/* Cuts a mesh finely and moves its vertices along their normals. */
#pragma once

#include "scene/scene.h"

/* The longest edge of a triangle is halved until all are shorter than `length` in the world. */
typedef struct EdgeLimit {
    Affine to_world;
    float length;
} EdgeLimit;

/* It is called on several threads at once. */
typedef struct HeightField {
    float (*at)(const void *context, Vec3 position, Vec2 uv);
    const void *context;
} HeightField;

/* How many triangles the mesh would have; or `most` + 1, soon, if that is more than `most`. */
size_t displaced_triangle_count(const Mesh *mesh, const EdgeLimit *limit, size_t most);

/* The mesh must have uvs, and `triangle_count` be from the function above. It gets new smooth
 * normals. Where its pieces met, as along a seam of its uvs or a hard edge, they still meet. */
bool mesh_displace(Mesh *mesh, const EdgeLimit *limit, size_t triangle_count, HeightField height,
                   Error *error);
