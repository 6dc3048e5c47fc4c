/* References gathered in slabs, and the cheapest plane between two slabs. Wald 2007, On Fast
 * Construction of SAH-based Bounding Volume Hierarchies. */
#pragma once

#include "accel/split.h"

enum {
    MAX_BINS = 32
};

typedef struct Bin {
    Box box;
    uint32_t entries, exits; /* The references that begin and that end here. */
} Bin;

typedef struct Bins {
    Bin at[MAX_BINS][3];
} Bins;

/* Adds the set's references from `begin` up to `end`. */
typedef void (*BinsFill)(Bins *bins, const BinGrid *grid, const ReferenceSet *set, uint32_t begin,
                         uint32_t end);

/* Completes `split`, whose grid is set, with the cheapest plane that copies few enough. */
void bins_find_split(const ReferenceSet *set, BinsFill fill, uint32_t chunk_size,
                     uint32_t max_duplicates, Split *split);
