/* Makes the transforms and meshes of a model fit to render, from its file or from a pose. */
#pragma once

#include "math/matrix.h"
#include "scene/scene.h"

/* Coordinates and matrix entries stay within this, so that their products are finite floats. */
#define MODEL_LARGEST_COORDINATE 1e18

#define MODEL_BAD_POSITION "a position is not finite, or is beyond 1e18"
#define MODEL_BAD_TRANSFORM "its transform is not finite, or is beyond 1e18"

/* A camera in a right-handed world. False if `view` and `up` span no plane. */
bool model_camera_aim(Vec3 eye, Vec3 view, Vec3 up, Affine *to_world);

/* Makes normals and tangents unit, and zeroes those and the UVs that are no numbers, which
 * exporters write at degenerate triangles. False if a position is not tame. */
bool model_mesh_settle(Mesh *mesh);

bool model_transform_is_tame(const Matrix *matrix);

/* An instance needs this. */
bool model_transform_is_invertible(const Affine *transform);

/* It leaves no area, which is how files hide a node. */
bool model_transform_is_collapsed(const Affine *transform);
