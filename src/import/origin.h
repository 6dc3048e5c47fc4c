/* Where to put the origin of a scene that lies far from its file's.
 *
 * A float has 24 bits, and those that say how far away a scene is cannot also describe it: five
 * million metres out, points are half a metre apart. So importers subtract `Scene.origin` in double
 * precision, before they round. */
#pragma once

#include <stdbool.h>

/* For a scene within `reach` of `centre`. False, with `origin` untouched, if it is near enough to
 * stay where it is, as nearly all are. */
bool origin_choose(const double centre[3], double reach, double origin[3]);
