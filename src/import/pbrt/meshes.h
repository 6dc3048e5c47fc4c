/* Shapes that become meshes. */
#pragma once

#include "import/pbrt/reader.h"

/* Each gives the index of a mesh in the scene, or NO_INDEX after an error. */
typedef uint32_t MeshMaker(Reader *reader, Statement *statement);
MeshMaker make_triangle_mesh, make_bilinear_mesh, make_loop_mesh, make_ply_mesh;

/* Takes over `mesh`, even on failure. */
uint32_t mesh_add(Reader *reader, Place place, Mesh mesh, PatchLayout patches);

/* Counts triangles against the limit of the whole scene. */
bool triangles_count(Reader *reader, Place place, size_t count);
