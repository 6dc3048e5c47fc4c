/* Launches with a thread for each pixel of a rectangle. */
#pragma once

#include "math/compat.h"
#include "math/rect.h"

enum {
    PIXEL_BLOCK = 128
};

static inline unsigned pixel_blocks(Rect area) {
    return howmany(rect_pixels(area), PIXEL_BLOCK);
}

/* False for a thread past the last pixel. */
INLINE bool thread_pixel(Rect area, int *x, int *y) {
    const int index = (int)(blockIdx.x * PIXEL_BLOCK + threadIdx.x);
    *x = area.x + index % area.width;
    *y = area.y + index / area.width;
    return index < area.width * area.height;
}
