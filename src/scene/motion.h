/* Motions from a map at two times, and the space that they sweep. */
#pragma once

#include "math/matrix.h"
#include "math/motion.h"

/* When a motion starts and ends, and when the shutter opens and closes, on any one clock. */
typedef struct MotionTimes {
    double start, end, open, close;
} MotionTimes;

/* Translation and stretch blend linearly, and rotation by the shorter arc. If either map is
 * singular, or just one mirrors, there is no such rotation and the whole maps blend.
 *
 * The result takes points relative to `pivot`, and gives them relative to `origin`. */
Motion motion_between(const Matrix ends[2], MotionTimes times, const double pivot[3],
                      const double origin[3]);

bool motion_is_finite(const Motion *motion);

/* Holds `box` at every time. */
Bounds motion_sweep(const Motion *motion, Bounds box);
