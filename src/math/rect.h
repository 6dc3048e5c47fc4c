/* Rectangles of pixels. */
#pragma once

#include <stddef.h>
#include <sys/param.h>

/* In pixels of the full frame, from its top left. */
typedef struct Rect {
    int x, y, width, height;
} Rect;

static inline size_t rect_pixels(Rect rect) {
    return (size_t)rect.width * (size_t)rect.height;
}

static inline Rect rect_grow(Rect rect, int margin) {
    const Rect grown = {rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                        rect.height + 2 * margin};
    return grown;
}

/* With no width and no height if they do not meet. */
static inline Rect rect_intersect(Rect a, Rect b) {
    const int x = MAX(a.x, b.x);
    const int y = MAX(a.y, b.y);
    const Rect shared = {x, y, MIN(a.x + a.width, b.x + b.width) - x,
                         MIN(a.y + a.height, b.y + b.height) - y};
    const Rect none = {0, 0, 0, 0};
    return shared.width > 0 && shared.height > 0 ? shared : none;
}
