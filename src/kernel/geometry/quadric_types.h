#pragma once

#include "math/compat.h"

typedef enum QuadricKind {
    QUADRIC_SPHERE,
    QUADRIC_DISK,
    QUADRIC_CYLINDER,
} QuadricKind;

/* Round the z axis of its own space, as in pbrt. A disk lies at z_min, which equals z_max. */
typedef struct QuadricForm {
    QuadricKind kind;
    float radius, inner_radius;
    float z_min, z_max; /* In order, and within the radius of a sphere. */
    float phi_max;      /* In radians; exactly 2 * PI when whole. */
} QuadricForm;
