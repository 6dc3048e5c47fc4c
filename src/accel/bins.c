#include "accel/bins.h"

static void bins_clear(Bins *bins, int count) {
    for (int bin = 0; bin < count; bin++) {
        for (int axis = 0; axis < 3; axis++) {
            bins->at[bin][axis] = (Bin){box_empty(), 0, 0};
        }
    }
}

static inline Bin bin_union(Bin a, Bin b) {
    return (Bin){box_union(a.box, b.box), a.entries + b.entries, a.exits + b.exits};
}

static void bins_fill(Bins *bins, const BinGrid *grid, const ReferenceSet *set, BinsFill fill,
                      uint32_t chunks) {
    Bins parts[MAX_CHUNKS];
    const uint32_t count = set->extent.count;
#pragma omp taskloop grainsize(1) shared(parts)
    for (uint32_t i = 0; i < chunks; i++) {
        bins_clear(&parts[i], grid->count);
        fill(&parts[i], grid, set, chunk_begin(count, chunks, i),
             chunk_begin(count, chunks, i + 1));
    }
    for (uint32_t i = 0; i < chunks; i++) {
        for (int bin = 0; bin < grid->count; bin++) {
            for (int axis = 0; axis < 3; axis++) {
                bins->at[bin][axis] = bin_union(bins->at[bin][axis], parts[i].at[bin][axis]);
            }
        }
    }
}

static void sweep_axis(const Bins *bins, int axis, uint32_t max_count, Split *split) {
    const int count = split->grid.count;
    Bin above[MAX_BINS];
    above[count - 1] = bins->at[count - 1][axis];
    for (int bin = count - 2; bin > 0; bin--) {
        above[bin] = bin_union(above[bin + 1], bins->at[bin][axis]);
    }
    Bin below = bins->at[0][axis];
    for (int bin = 1; bin < count; bin++) {
        const uint32_t left = below.entries;
        const uint32_t right = above[bin].exits;
        const float cost =
            box_half_area(below.box) * (float)left + box_half_area(above[bin].box) * (float)right;
        if (cost < split->cost && left > 0 && right > 0 && left + right <= max_count) {
            *split =
                (Split){split->kind,  cost, split->grid, axis, bin, {below.box, above[bin].box},
                        {left, right}};
        }
        below = bin_union(below, bins->at[bin][axis]);
    }
}

void bins_find_split(const ReferenceSet *set, BinsFill fill, uint32_t chunk_size,
                     uint32_t max_duplicates, Split *split) {
    Bins bins;
    bins_clear(&bins, split->grid.count);
    const uint32_t chunks = chunk_count(set->extent.count, chunk_size);
    if (chunks == 1) {
        fill(&bins, &split->grid, set, 0, set->extent.count);
    } else {
        bins_fill(&bins, &split->grid, set, fill, chunks);
    }
    split->cost = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        sweep_axis(&bins, axis, set->extent.count + max_duplicates, split);
    }
}
