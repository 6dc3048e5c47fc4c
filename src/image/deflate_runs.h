/* A deflate encoder for the filtered rows of a render. They hold long runs but few other repeats,
 * so seeking only runs packs them as well as a general library does, in a fraction of the time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    ZLIB_LEAD_BYTES = 2,
    ZLIB_TAIL_BYTES = 6, /* An empty final block, and the checksum. */
};

/* A zlib stream of `size` bytes, at least 1, for the caller to free; or NULL for lack of memory.
 * Its blocks end on a byte before its tail, so that another stream's can follow them. */
uint8_t *deflate_runs(const uint8_t *bytes, size_t size, int *packed_size);
