/* Ways to divide a set of references in two, judged by the surface area heuristic.
 *
 * Large sets are worked on in chunks, as OpenMP tasks. The chunks depend on the set alone. */
#pragma once

#include "accel/reference.h"
#include "transport/bvh_types.h"

enum {
    CHUNK_SIZE = 8192, /* The least that is worth a task. */
    MAX_CHUNKS = 32,
};

typedef struct ReferenceSet {
    const Primitive *primitives;
    const Reference *references;
    Extent extent;
} ReferenceSet;

typedef enum SplitKind {
    SPLIT_IN_HALF, /* By position in the set: always possible. */
    SPLIT_OBJECTS, /* By the side that a reference's centre is on. */
    SPLIT_SPACE,   /* By a plane that cuts triangles in two. */
} SplitKind;

/* Equal slabs along each axis. */
typedef struct BinGrid {
    Float4 low, scale;
    int count;
} BinGrid;

typedef struct Split {
    SplitKind kind;
    float cost; /* The sum over both sides of count times half area. */
    BinGrid grid;
    int axis, bin; /* The second side begins with this bin. */
    Box boxes[2];
    uint32_t counts[2];
} Split;

/* The cost of a split that was not found is infinite. */
Split object_split_find(const ReferenceSet *set);
Split spatial_split_find(const ReferenceSet *set, uint32_t max_duplicates);

/* The parts of a reference on each side of a SPLIT_SPACE. Returns a bit for each that exists. */
unsigned spatial_split_cut(const Split *split, const Primitive *primitives,
                           const Reference *reference, Box parts[2]);

/* Copies each side's references, in order, to `outputs`, which have room for `split->counts`. */
void partition(const ReferenceSet *set, const Split *split, Reference *const outputs[2],
               Extent sides[2]);

static inline BinGrid bin_grid_make(Box box, int count) {
    const Float4 size = box_size(box);
    const Float4 scale = float4_select(size > 0.0f, (float)count / size, float4_all(0.0f));
    return (BinGrid){-box.negated_low, scale, count};
}

/* Always a valid bin, even where the arithmetic overflows. */
static inline Int4 bin_grid_locate(const BinGrid *grid, Float4 point) {
    const Float4 position = float4_max((point - grid->low) * grid->scale, float4_all(0.0f));
    return __builtin_convertvector(float4_min(position, float4_all((float)grid->count - 1)), Int4);
}

static inline uint32_t chunk_count(uint32_t count, uint32_t chunk_size) {
    return (uint32_t)clamp_int((int)(count / chunk_size), 1, MAX_CHUNKS);
}

static inline uint32_t chunk_begin(uint32_t count, uint32_t chunks, uint32_t chunk) {
    return (uint32_t)((uint64_t)count * chunk / chunks);
}
