/* The pixels whose camera rays may meet the scene: a rectangle, less some of its square cells. */
#pragma once

#include "kernel/film/film_mean.h"

enum {
    SILHOUETTE_CELLS = 64 /* Along the longer side. */
};

typedef struct Silhouette {
    Rect bounds;
    uint64_t gaps[SILHOUETTE_CELLS]; /* A bit for each cell of a row in which every ray misses. */
} Silhouette;

INLINE int silhouette_cell_side(const Silhouette *silhouette) {
    return MAX(howmany(MAX(silhouette->bounds.width, silhouette->bounds.height), SILHOUETTE_CELLS),
               1);
}

INLINE bool silhouette_holds(const Silhouette *silhouette, int x, int y) {
    const Rect bounds = silhouette->bounds;
    const int side = silhouette_cell_side(silhouette);
    return rect_holds(bounds, x, y) &&
           !(silhouette->gaps[(y - bounds.y) / side] >> (x - bounds.x) / side & 1);
}
