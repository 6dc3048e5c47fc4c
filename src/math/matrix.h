/* Affine maps in double precision, for composing a scene's transforms before they are rounded. */
#pragma once

#include "math/affine.h"
#include "math/bounds.h"

/* Acts on column vectors. The fourth row is (0, 0, 0, 1). */
typedef struct Matrix {
    double m[3][4];
} Matrix;

Matrix matrix_identity(void);
Matrix matrix_translation(double x, double y, double z);
Matrix matrix_scaling(double x, double y, double z);

/* Counter-clockwise about an axis, which must not be zero. */
Matrix matrix_rotation(double degrees, double x, double y, double z);

/* A camera's map to the world, with right = up x view as in pbrt. False if they are parallel. */
bool matrix_look_at(const double eye[3], const double target[3], const double up[3],
                    Matrix *to_world);

/* Applies `right` first. */
Matrix matrix_multiply(Matrix left, Matrix right);

/* False if `matrix` is singular. */
bool matrix_invert(Matrix matrix, Matrix *inverse);

Matrix matrix_from_affine(const Affine *affine);
Affine matrix_to_affine(Matrix matrix);

Bounds affine_bounds(const Affine *affine, Bounds bounds);

/* Whether it only turns, mirrors, moves and scales evenly, to within rounding. */
bool affine_keeps_angles(const Affine *m);
