/* Affine maps, stored as the images of the three axes and of the origin. */
#pragma once

#include "math/vec.h"

typedef struct Affine {
    alignas(16) Vec3 x;
    Vec3 y, z, origin;
} Affine;

INLINE Affine affine_identity(void) {
    const Affine m = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
    return m;
}

INLINE Vec3 affine_vector(const Affine *m, Vec3 v) {
    return vec3_combine(m->x, m->y, m->z, v);
}

INLINE Vec3 affine_point(const Affine *m, Vec3 p) {
    return vec3_add(affine_vector(m, p), m->origin);
}

/* Maps a normal, given the inverse of the map for points. The result is not unit. */
INLINE Vec3 affine_normal(const Affine *inverse, Vec3 n) {
    return vec3(vec3_dot(inverse->x, n), vec3_dot(inverse->y, n), vec3_dot(inverse->z, n));
}

INLINE float affine_determinant(const Affine *m) {
    return vec3_dot(vec3_cross(m->x, m->y), m->z);
}
