/* The vertices of a PLY file: positions, and any normals and texture coordinates. */
#pragma once

#include "import/ply_format.h"
#include "scene/scene.h"

/* Gives `mesh` its vertex count, and an array for each attribute that `vertices` has. */
bool ply_vertices_allocate(const PlyElement *vertices, Mesh *mesh, Error *error);
bool ply_vertices_read(PlyCursor *cursor, const PlyElement *vertices, Mesh *mesh, Error *error);
