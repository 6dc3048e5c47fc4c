/* The smallest plain NanoVDB file that has every kind of node and tile, for tests to damage.
 *
 * Its grid "density" has voxels of size 1 and a box from -8 to 24. The leaf at the origin holds
 * x + 10 y + 100 z. Beside it along x is a tile of 2, all of negative x with positive y and z is a
 * tile of 3, and the rest of negative space is the background, 0.5. */
#pragma once

#include "base/input_file.h"
#include "import/nanovdb_layout.h"

/* Where its parts start in the file. */
enum {
    SAMPLE_ENTRY = SEGMENT_BYTES,
    SAMPLE_GRID = SAMPLE_ENTRY + ENTRY_BYTES + sizeof "density",
    SAMPLE_ROOT = SAMPLE_GRID + NANO_HEADERS_BYTES,
    SAMPLE_UPPER = SAMPLE_ROOT + ROOT_BYTES + 2 * ROOT_TILE_BYTES,
    SAMPLE_LOWER = SAMPLE_UPPER + NANO_UPPER_BYTES,
    SAMPLE_LEAF = SAMPLE_LOWER + NANO_LOWER_BYTES,
    SAMPLE_BYTES = SAMPLE_LEAF + NANO_LEAF_BYTES,
};

#define NANO_WRITE(Type, bytes, value) memcpy(bytes, &(Type){value}, sizeof(Type))

/* The caller frees it. */
Bytes nanovdb_sample(void);
