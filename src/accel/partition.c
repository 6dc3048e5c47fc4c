/* Carries out a split. Chunks are counted first, so that each knows where to write. */
#include "accel/split.h"

static inline int side_of(const Split *split, Box box, uint32_t position) {
    if (split->kind == SPLIT_IN_HALF) {
        return position >= split->counts[0];
    }
    return bin_grid_locate(&split->grid, box_doubled_centre(box))[split->axis] >= split->bin;
}

/* With no outputs, these two only measure the sides. */
static void move_whole(const ReferenceSet *set, const Split *split, uint32_t begin, uint32_t end,
                       Reference *const outputs[2], Extent sides[2]) {
    for (uint32_t i = begin; i < end; i++) {
        const Box box = reference_box(&set->references[i]);
        const int side = side_of(split, box, i);
        if (outputs) {
            outputs[side][sides[side].count] = set->references[i];
        }
        extent_add(&sides[side], box);
    }
}

static void move_parts(const ReferenceSet *set, const Split *split, uint32_t begin, uint32_t end,
                       Reference *const outputs[2], Extent sides[2]) {
    for (uint32_t i = begin; i < end; i++) {
        const Reference *reference = &set->references[i];
        Box parts[2];
        const unsigned present = spatial_split_cut(split, set->primitives, reference, parts);
        for (int side = 0; side < 2; side++) {
            if (present >> side & 1) {
                if (outputs) {
                    outputs[side][sides[side].count] =
                        reference_make(parts[side], reference_primitive(reference));
                }
                extent_add(&sides[side], parts[side]);
            }
        }
    }
}

static void move(const ReferenceSet *set, const Split *split, uint32_t begin, uint32_t end,
                 Reference *const outputs[2], Extent sides[2]) {
    Extent moved[2] = {extent_empty(), extent_empty()};
    (split->kind == SPLIT_SPACE ? move_parts : move_whole)(set, split, begin, end, outputs, moved);
    sides[0] = moved[0];
    sides[1] = moved[1];
}

static void move_in_chunks(const ReferenceSet *set, const Split *split, uint32_t chunks,
                           Reference *const outputs[2], Extent sides[2]) {
    const uint32_t count = set->extent.count;
    Extent parts[MAX_CHUNKS][2];
#pragma omp taskloop grainsize(1) shared(parts)
    for (uint32_t i = 0; i < chunks; i++) {
        move(set, split, chunk_begin(count, chunks, i), chunk_begin(count, chunks, i + 1), NULL,
             parts[i]);
    }
    Reference *starts[MAX_CHUNKS][2];
    for (int side = 0; side < 2; side++) {
        sides[side] = extent_empty();
        for (uint32_t i = 0; i < chunks; i++) {
            starts[i][side] = outputs[side] + sides[side].count;
            extent_merge(&sides[side], &parts[i][side]);
        }
    }
#pragma omp taskloop grainsize(1) shared(parts, starts)
    for (uint32_t i = 0; i < chunks; i++) {
        move(set, split, chunk_begin(count, chunks, i), chunk_begin(count, chunks, i + 1),
             starts[i], parts[i]);
    }
}

void partition(const ReferenceSet *set, const Split *split, Reference *const outputs[2],
               Extent sides[2]) {
    const uint32_t chunks = chunk_count(set->extent.count, 4 * CHUNK_SIZE);
    if (chunks == 1) {
        move(set, split, 0, set->extent.count, outputs, sides);
    } else {
        move_in_chunks(set, split, chunks, outputs, sides);
    }
}
