/* Where to put the origin of a scene that lies far from its file's.
 *
 * A float has 24 bits, and those that say how far away a scene is cannot also describe it: five
 * million metres out, points are half a metre apart. So importers subtract `Scene.origin` in double
 * precision, before they round. */
#pragma once

#include <stddef.h>

#include "math/vec.h"

/* For a scene within `reach` of `centre`. False, with `origin` untouched, if it is near enough to
 * stay where it is, as nearly all are. */
bool origin_choose(const double centre[3], double reach, double origin[3]);

/* Makes the positions relative to `pivot`. `remainders`, what rounding took from them, may be NULL.
 */
void positions_rebase(Vec3 *positions, const Vec3 *remainders, size_t count, const double pivot[3]);
