/* Polygons, and their triangles by ear clipping (Meisters 1975, Polygons Have Ears). */
#pragma once

#include "base/memory.h"
#include "math/vec.h"

enum {
    POLYGON_MAX_CORNERS = 4096
};

/* Faces with at least three corners each. Empty when zeroed. */
typedef struct Polygons {
    ARRAY(uint32_t) corners;
    ARRAY(uint16_t) sizes; /* Empty while every face is a triangle. */
    size_t count;
} Polygons;

static inline uint32_t polygons_size(const Polygons *polygons, size_t face) {
    return polygons->sizes.count > 0 ? polygons->sizes.items[face] : 3;
}

static inline size_t polygons_triangle_count(const Polygons *polygons) {
    return polygons->corners.count - 2 * polygons->count;
}

/* Counts a face, whose corners the caller adds. */
bool polygons_count_face(Polygons *polygons, uint32_t size, Error *error);
void polygons_free(Polygons *polygons);

/* Seen along its mean normal. `corners` index `positions`. */
bool polygon_is_convex(const Vec3 *positions, const uint32_t *corners, uint32_t count);

/* Writes `count` - 2 triangles with the polygon's winding. Clipping is cubic at worst, so the faces
 * of one file share `effort`, which starts at 0, and are refused when it passes a limit. */
bool polygon_triangulate(const Vec3 *positions, const uint32_t *corners, uint32_t count,
                         uint32_t *triangles, int64_t *effort, Error *error);
