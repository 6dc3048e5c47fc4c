/* Splits that keep every reference whole. */
#include "accel/bins.h"

enum {
    MIN_BINS = 4,
    REFERENCES_PER_BIN = 8,
};

static void bin_centres(Bin *bins, const BinGrid *shared_grid, const Chunk *chunk) {
    const BinGrid grid = *shared_grid;
    const Reference *end = chunk->references + chunk->count;
    for (const Reference *reference = chunk->references; reference < end; reference++) {
        const Box box = reference_box(*reference);
        const Int4 index = bin_grid_locate(&grid, box_doubled_centre(box));
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            Bin *bin = &bins[index[axis]];
            bin->boxes[axis] = box_union(bin->boxes[axis], box);
            bin->entries[axis]++;
        }
    }
    for (int bin = 0; bin < grid.count; bin++) {
        bins[bin].exits = bins[bin].entries;
    }
}

void object_split_find(const Chunk *set, const Extent *extent, Split *split) {
    const int bins = clamp_int(MIN_BINS + (int)set->count / REFERENCES_PER_BIN, 0, MAX_BINS);
    split->kind = SPLIT_OBJECTS;
    split->grid = bin_grid_make(extent->centres, bins);
    bins_find_split(set, bin_centres, 0, split);
}

void object_split_apply(const Split *shared_split, const Chunk *chunk, Reference *const outputs[2],
                        Extent sides[2]) {
    const Split split = *shared_split;
    Extent below = extent_empty();
    Extent above = extent_empty();
    const Reference *end = chunk->references + chunk->count;
    for (const Reference *reference = chunk->references; reference < end; reference++) {
        const Float4 centre = box_doubled_centre(reference_box(*reference));
        if (split_is_above(&split, bin_grid_locate(&split.grid, centre))) {
            split_deposit(*reference, outputs[1], &above);
        } else {
            split_deposit(*reference, outputs[0], &below);
        }
    }
    sides[0] = below;
    sides[1] = above;
}
