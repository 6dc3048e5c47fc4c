/* Splits that keep every reference whole. */
#include "accel/bins.h"

static void bin_centres(Bins *bins, const BinGrid *grid, const ReferenceSet *set, uint32_t begin,
                        uint32_t end) {
    for (uint32_t i = begin; i < end; i++) {
        const Box box = reference_box(&set->references[i]);
        const Int4 index = bin_grid_locate(grid, box_doubled_centre(box));
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            Bin *bin = &bins->at[index[axis]][axis];
            *bin = (Bin){box_union(bin->box, box), bin->entries + 1, bin->exits + 1};
        }
    }
}

Split object_split_find(const ReferenceSet *set) {
    const int bin_count = clamp_int(4 + (int)set->extent.count / 4, 4, MAX_BINS);
    Split split = {.kind = SPLIT_OBJECTS, .grid = bin_grid_make(set->extent.centres, bin_count)};
    bins_find_split(set, bin_centres, CHUNK_SIZE, 0, &split);
    return split;
}
