/* What KHR_meshopt_compression adds to EXT_meshopt_compression, by its specification. The library
 * gained both after the versions that distributions have. */
#pragma once

#include "import/gltf/reader.h"

enum {
    MESHOPT_LARGEST_STRIDE = 256,
    MESHOPT_ATTRIBUTES_1 = 0xa1, /* The first byte of a stream of attributes in version 1. */
};

/* `stride` is a multiple of 4, up to the largest. Safe on any bytes; false if they are damaged. */
bool attributes_1_decode(ByteSpan packed, size_t count, size_t stride, uint8_t *elements);

/* From YCoCg and alpha to RGBA, in place. `stride` is 4 or 8. */
void colour_filter_undo(void *elements, size_t count, size_t stride);
