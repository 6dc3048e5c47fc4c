#include "accel/split.h"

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

/* A first pass only measures the chunks, so that in the second each knows where to write. */
static void apply_in_chunks(const Split *split, const Chunk *set, Reference *const outputs[2],
                            Extent sides[2]) {
    const uint32_t chunks = chunk_count(set);
    Extent parts[MAX_CHUNKS][2];
    Reference *starts[MAX_CHUNKS][2] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < chunks; i++) {
#pragma omp task shared(parts, starts)
            apply_to_chunk(split, chunk_at(set, i), starts[i], parts[i]);
        }
#pragma omp taskwait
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
