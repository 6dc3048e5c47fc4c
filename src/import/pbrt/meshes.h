/* Shapes that become meshes. */
#pragma once

#include "import/pbrt/reader.h"

/* Each gives the index of a mesh in the scene, or NO_INDEX after an error. */
typedef uint32_t MeshMaker(PbrtReader *reader, Statement *statement);
MeshMaker make_triangle_mesh, make_bilinear_mesh, make_loop_mesh, make_ply_mesh;

/* Takes over `mesh` and `draft`, even on failure. */
uint32_t mesh_add(PbrtReader *reader, Mesh mesh, MeshDraft draft);

/* Subdivides, and cuts patches, on all cores. Call it once every mesh is counted. */
void meshes_refine(PbrtReader *reader);

/* Counts triangles against the limit of the whole scene. */
bool triangles_count(PbrtReader *reader, Place place, size_t count);
