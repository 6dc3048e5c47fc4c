/* Pearson's test of whether sampled directions follow their density over the sphere. */
#pragma once

#include "math/vec.h"

#define MOST_DEVIATIONS 4.5 /* A false alarm in one of 300,000 cases. */

/* False for a draw that the density does not cover, such as that of a delta lobe. */
typedef bool DirectionDraw(const void *context, uint64_t *random, Vec3 *direction);
typedef float DirectionDensity(const void *context, Vec3 direction);

/* The statistic, as a normal deviate. */
double chi_square_of_directions(DirectionDraw *draw, DirectionDensity *density,
                                const void *context);
