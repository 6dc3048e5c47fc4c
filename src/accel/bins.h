/* References gathered in slabs, and the cheapest plane between two slabs. Wald 2007, On Fast
 * Construction of SAH-based Bounding Volume Hierarchies. */
#pragma once

#include "accel/split.h"

enum {
    MAX_BINS = 16
};

/* One slab on each axis. */
typedef struct Bin {
    Box boxes[3];
    Int4 entries, exits; /* The references that begin and that end in it. */
} Bin;

/* Adds the references of `chunk` to `grid->count` bins. */
typedef void (*BinsFill)(Bin *bins, const BinGrid *grid, const Chunk *chunk);

/* Completes `split`, whose grid is set, with the cheapest plane that copies few enough. */
void bins_find_split(const Chunk *set, BinsFill fill, uint32_t max_duplicates, Split *split);
