/* Reads PLY meshes (Turk 1994): text, or binary in either byte order. Safe on several threads. */
#pragma once

#include "base/input_log.h"
#include "import/patches.h"

/* Takes positions, normals and texture coordinates of any type, and skips the rest. Convex quads
 * become bilinear patches, as in pbrt. The error names the file, and leaves `mesh` empty. */
bool ply_read(InputLog *inputs, const char *path, Mesh *mesh, PatchLayout *patches, Error *error);
bool ply_decode(const char *name, const void *bytes, size_t size, Mesh *mesh, PatchLayout *patches,
                Error *error);
