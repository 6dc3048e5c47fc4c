/* EXR pixels come through OpenEXR's C++ library: in 3.1 the C one lacks DWA and misreads B44. */
#pragma once

#include "base/error.h"
#include "math/rect.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Channels of one part, to be interleaved as floats over its whole data window. A subsampled one
 * fills only the pixels that it has samples for. */
typedef struct ExrTarget {
    const void *bytes;
    size_t size;
    int part, channel_count;
    Rect window;
    const char *names[4]; /* NULL leaves a channel as it is. */
    float *values;
} ExrTarget;

/* Rows count from the data window's top. Threads may read different rows of one target at once. */
bool exr_read_rows(const ExrTarget *target, int first_row, int row_count, Error *error);

#ifdef __cplusplus
}
#endif
