/* Loop subdivision (Loop 1987, Smooth Subdivision Surfaces Based on Triangles), with the boundary
 * rules of Hoppe et al. 1994, Piecewise Smooth Surface Reconstruction. */
#pragma once

#include "scene/scene.h"

/* Splits every triangle in four, `levels` times, then moves the vertices to the limit surface and
 * gives them its normals. As in pbrt, those point to the side from which a face winds clockwise.
 * `mesh` holds only indices and positions. An edge that no face runs back along is a boundary. */
bool loop_subdivide(Mesh *mesh, int levels, Error *error);
