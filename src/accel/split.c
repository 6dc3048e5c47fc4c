/* Splits that keep every reference whole, and the carrying out of any split. */
#include "accel/split.h"

#include "base/parallel.h"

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

static void object_split_apply(const Split *shared_split, const Chunk *chunk,
                               Reference *const outputs[2], Extent sides[2]) {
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

static void apply_in_half(const Split *split, const Chunk *set, Reference *const outputs[2],
                          Extent sides[2]) {
    sides[0] = sides[1] = extent_empty();
    for (uint32_t i = 0; i < set->count; i++) {
        const bool side = i >= split->counts[0];
        split_deposit(set->references[i], outputs[side], &sides[side]);
    }
}

static void apply_to_chunk(const Split *split, Chunk chunk, Reference *const outputs[2],
                           Extent sides[2]) {
    if (split->kind == SPLIT_SPACE) {
        spatial_split_apply(split, &chunk, outputs, sides);
    } else {
        object_split_apply(split, &chunk, outputs, sides);
    }
}

typedef struct ChunkSides {
    const Split *split;
    const Chunk *set;
    Extent (*parts)[2];
    Reference *(*starts)[2];
} ChunkSides;

static void apply_to_part(void *context, size_t index) {
    const ChunkSides *job = context;
    apply_to_chunk(job->split, chunk_at(job->set, (uint32_t)index), job->starts[index],
                   job->parts[index]);
}

/* A first pass only measures the chunks, so that in the second each knows where to write. */
static void apply_in_chunks(const Split *split, const Chunk *set, Reference *const outputs[2],
                            Extent sides[2]) {
    const uint32_t chunks = chunk_count(set);
    Extent parts[MAX_CHUNKS][2];
    Reference *starts[MAX_CHUNKS][2] = {0};
    for (int pass = 0; pass < 2; pass++) {
        parallel_for(chunks, apply_to_part, &(ChunkSides){split, set, parts, starts});
        for (int side = 0; side < 2; side++) {
            sides[side] = extent_empty();
            for (uint32_t i = 0; i < chunks; i++) {
                starts[i][side] = outputs[side] + sides[side].count;
                extent_merge(&sides[side], &parts[i][side]);
            }
        }
    }
}

void split_apply(const Split *split, const Chunk *set, Reference *const outputs[2],
                 Extent sides[2]) {
    if (split->kind == SPLIT_IN_HALF) {
        apply_in_half(split, set, outputs, sides);
    } else if (chunk_count(set) == 1) {
        apply_to_chunk(split, *set, outputs, sides);
    } else {
        apply_in_chunks(split, set, outputs, sides);
    }
}
