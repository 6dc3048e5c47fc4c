/* Bilinear patches as triangles. pbrt makes one of each `bilinearmesh` face and each PLY quad. */
#pragma once

#include "scene/scene.h"

/* Vertex indices, at (u, v) = (0, 0), (1, 0), (0, 1) and (1, 1). */
typedef struct Patch {
    uint32_t corners[4];
} Patch;

/* The last `count` x `triangles_each` triangles of a mesh come from patches. */
typedef struct PatchLayout {
    uint32_t count, triangles_each;
} PatchLayout;

/* How many triangles `patches_append` would add. */
size_t patches_triangle_count(const Mesh *mesh, const Patch *patches, size_t count);

/* Adds the patches to `mesh`, whose vertices they use, cut finely enough to follow their curve and
 * their texture coordinates. If the mesh has none, each patch gets its own (u, v). */
bool patches_append(Mesh *mesh, const Patch *patches, size_t count, PatchLayout *layout,
                    Error *error);
