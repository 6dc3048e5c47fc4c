#pragma once

#include "math/rgb.h"

/* Homogeneous, with the Henyey-Greenstein phase function. Coefficients are per world unit. */
typedef struct Medium {
    alignas(16) Rgb sigma_a;
    float g;
    Rgb sigma_s;
} Medium;
