/* A PLY file as pbrt's `plymesh`. Safe on several threads. */
#pragma once

#include "import/patches.h"

/* Takes positions, normals and texture coordinates, and skips the rest. Convex quads become
 * bilinear patches, as in pbrt, or triangles if `patches` is NULL. Unless `pivot` is NULL, it is
 * set to the first vertex, and positions are relative to it. The error names the file, and leaves
 * `mesh` empty. */
bool ply_decode(const char *name, const void *bytes, size_t size, double pivot[3], Mesh *mesh,
                PatchLayout *patches, Error *error);
