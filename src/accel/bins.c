/* References gathered in slabs, and the cheapest plane between two slabs. Wald 2007, On Fast
 * Construction of SAH-based Bounding Volume Hierarchies. */
#include "accel/split.h"
#include "base/parallel.h"

static inline Bin bin_empty(void) {
    return (Bin){.boxes = {box_empty(), box_empty(), box_empty()}};
}

static inline Bin bin_union(Bin a, Bin b) {
    return (Bin){{box_union(a.boxes[0], b.boxes[0]), box_union(a.boxes[1], b.boxes[1]),
                  box_union(a.boxes[2], b.boxes[2])},
                 a.entries + b.entries,
                 a.exits + b.exits};
}

/* For each axis, half area times count. */
static inline Float4 bin_costs(Bin bin, Int4 counts) {
    const Float4 areas = {box_half_area(bin.boxes[0]), box_half_area(bin.boxes[1]),
                          box_half_area(bin.boxes[2])};
    return areas * __builtin_convertvector(counts, Float4);
}

static void fill_chunk(Bin *bins, const BinGrid *grid, const Chunk *chunk, BinsFill fill) {
    for (int bin = 0; bin < grid->count; bin++) {
        bins[bin] = bin_empty();
    }
    fill(bins, grid, chunk);
}

typedef struct ChunkBins {
    const BinGrid *grid;
    const Chunk *set;
    BinsFill fill;
    Bin (*parts)[MAX_BINS];
} ChunkBins;

static void fill_part(void *context, size_t index) {
    const ChunkBins *job = context;
    const Chunk chunk = chunk_at(job->set, (uint32_t)index);
    fill_chunk(job->parts[index], job->grid, &chunk, job->fill);
}

static void fill_in_chunks(Bin *bins, const BinGrid *grid, const Chunk *set, BinsFill fill) {
    const uint32_t chunks = chunk_count(set);
    Bin parts[MAX_CHUNKS][MAX_BINS];
    parallel_for(chunks, fill_part, &(ChunkBins){grid, set, fill, parts});
    for (int bin = 0; bin < grid->count; bin++) {
        bins[bin] = bin_empty();
        for (uint32_t i = 0; i < chunks; i++) {
            bins[bin] = bin_union(bins[bin], parts[i][bin]);
        }
    }
}

/* Finds the best plane on all three axes at once. */
static void sweep(const Bin *bins, uint32_t max_count, Split *split) {
    Float4 costs_above[MAX_BINS];
    Int4 counts_above[MAX_BINS];
    Bin above = bin_empty();
    for (int bin = split->grid.count - 1; bin > 0; bin--) {
        above = bin_union(above, bins[bin]);
        costs_above[bin] = bin_costs(above, above.exits);
        counts_above[bin] = above.exits;
    }
    Float4 least = float4_all(INFINITY);
    Int4 best = {0};
    Bin below = bin_empty();
    for (int bin = 1; bin < split->grid.count; bin++) {
        below = bin_union(below, bins[bin - 1]);
        const Float4 costs = bin_costs(below, below.entries) + costs_above[bin];
        const Int4 better = (costs < least) & (below.entries > 0) & (counts_above[bin] > 0) &
                            (below.entries + counts_above[bin] <= (int32_t)max_count);
        least = float4_select(better, costs, least);
        best = (better & bin) | (~better & best);
    }
    split->axis = least[1] < least[0];
    split->axis = least[2] < least[split->axis] ? 2 : split->axis;
    split->cost = least[split->axis];
    split->bin = best[split->axis];
}

static void measure_sides(const Bin *bins, Split *split) {
    for (int side = 0; side < 2; side++) {
        Box box = box_empty();
        int32_t count = 0;
        for (int bin = side ? split->bin : 0; bin < (side ? split->grid.count : split->bin);
             bin++) {
            box = box_union(box, bins[bin].boxes[split->axis]);
            count += side ? bins[bin].exits[split->axis] : bins[bin].entries[split->axis];
        }
        split->boxes[side] = box;
        split->counts[side] = (uint32_t)count;
    }
}

void bins_find_split(const Chunk *set, BinsFill fill, uint32_t max_duplicates, Split *split) {
    Bin bins[MAX_BINS];
    (chunk_count(set) == 1 ? fill_chunk : fill_in_chunks)(bins, &split->grid, set, fill);
    sweep(bins, set->count + max_duplicates, split);
    measure_sides(bins, split);
}
