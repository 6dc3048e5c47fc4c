#include "math/matrix.h"

static void cross(const double a[3], const double b[3], double result[3]) {
    for (int i = 0; i < 3; i++) {
        result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
}

static bool normalize(double v[3]) {
    const double length = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    for (int i = 0; i < 3; i++) {
        v[i] /= length;
    }
    return isnormal(length);
}

Matrix matrix_identity(void) {
    return matrix_scaling(1, 1, 1);
}

Matrix matrix_translation(double x, double y, double z) {
    return (Matrix){{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}};
}

Matrix matrix_scaling(double x, double y, double z) {
    return (Matrix){{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, z, 0}}};
}

Matrix matrix_rotation(double degrees, double x, double y, double z) {
    double axis[3] = {x, y, z};
    normalize(axis);
    const double sine = sin(degrees * M_PI / 180);
    const double cosine = cos(degrees * M_PI / 180);
    Matrix result = matrix_scaling(cosine, cosine, cosine);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            result.m[i][j] += (1 - cosine) * axis[i] * axis[j];
        }
        result.m[(i + 2) % 3][(i + 1) % 3] += sine * axis[i];
        result.m[(i + 1) % 3][(i + 2) % 3] -= sine * axis[i];
    }
    return result;
}

bool matrix_look_at(const double eye[3], const double target[3], const double up[3],
                    Matrix *to_world) {
    double view[3] = {target[0] - eye[0], target[1] - eye[1], target[2] - eye[2]};
    double right[3];
    double above[3];
    cross(up, view, right);
    if (!normalize(view) || !normalize(right)) {
        return false;
    }
    cross(view, right, above);
    *to_world = (Matrix){{{right[0], above[0], view[0], eye[0]},
                          {right[1], above[1], view[1], eye[1]},
                          {right[2], above[2], view[2], eye[2]}}};
    return true;
}

Matrix matrix_multiply(Matrix left, Matrix right) {
    Matrix product = matrix_translation(left.m[0][3], left.m[1][3], left.m[2][3]);
    for (int i = 0; i < 3; i++) {
        product.m[i][i] = 0;
        for (int j = 0; j < 4; j++) {
            for (int k = 0; k < 3; k++) {
                product.m[i][j] += left.m[i][k] * right.m[k][j];
            }
        }
    }
    return product;
}

bool matrix_invert(Matrix matrix, Matrix *inverse) {
    double cofactors[3][3];
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        cross(matrix.m[(i + 1) % 3], matrix.m[(i + 2) % 3], cofactors[i]);
        determinant += matrix.m[i][0] * cofactors[i][0];
    }
    if (!isnormal(determinant)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        inverse->m[i][3] = 0;
        for (int j = 0; j < 3; j++) {
            inverse->m[i][j] = cofactors[j][i] / determinant;
            inverse->m[i][3] -= inverse->m[i][j] * matrix.m[j][3];
        }
    }
    return true;
}

Matrix matrix_from_affine(const Affine *affine) {
    return (Matrix){{{affine->x.x, affine->y.x, affine->z.x, affine->origin.x},
                     {affine->x.y, affine->y.y, affine->z.y, affine->origin.y},
                     {affine->x.z, affine->y.z, affine->z.z, affine->origin.z}}};
}

static Vec3 matrix_column(const Matrix *matrix, int j) {
    return vec3((float)matrix->m[0][j], (float)matrix->m[1][j], (float)matrix->m[2][j]);
}

Affine matrix_to_affine(Matrix matrix) {
    return (Affine){matrix_column(&matrix, 0), matrix_column(&matrix, 1), matrix_column(&matrix, 2),
                    matrix_column(&matrix, 3)};
}

Bounds affine_bounds(const Affine *affine, Bounds bounds) {
    Bounds result = bounds_empty();
    for (int corner = 0; corner < 8 && !bounds_is_empty(bounds); corner++) {
        const Vec3 point = vec3(corner & 1 ? bounds.high.x : bounds.low.x,
                                corner & 2 ? bounds.high.y : bounds.low.y,
                                corner & 4 ? bounds.high.z : bounds.low.z);
        result = bounds_include(result, affine_point(affine, point));
    }
    return result;
}

bool affine_keeps_angles(const Affine *m) {
    const float size = vec3_dot(m->x, m->x);
    const float skew = fabsf(vec3_dot(m->x, m->y)) + fabsf(vec3_dot(m->y, m->z)) +
                       fabsf(vec3_dot(m->z, m->x)) + fabsf(vec3_dot(m->y, m->y) - size) +
                       fabsf(vec3_dot(m->z, m->z) - size);
    return skew <= 2e-6f * size;
}
