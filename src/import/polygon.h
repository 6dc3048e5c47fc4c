/* Polygons as triangles, by ear clipping (Meisters 1975, Polygons Have Ears). */
#pragma once

#include "math/vec.h"

enum {
    POLYGON_MAX_CORNERS = 4096
};

/* Seen along its mean normal. `corners` index `positions`. */
bool polygon_is_convex(const Vec3 *positions, const uint32_t *corners, uint32_t count);

/* Writes `count` - 2 triangles with the polygon's winding, and overwrites `corners`. */
void polygon_triangulate(const Vec3 *positions, uint32_t *corners, uint32_t count,
                         uint32_t *triangles);
