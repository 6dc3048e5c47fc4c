/* Ways to divide a set of references in two, judged by the surface area heuristic. */
#pragma once

#include "accel/reference.h"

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
    Box boxes[2];
    BinGrid grid;
    uint32_t counts[2]; /* At most. */
    SplitKind kind;
    float cost;    /* Count times half area, summed over the sides. Infinite if none was found. */
    int axis, bin; /* The second side begins with this bin. */
} Split;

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

void object_split_find(const Chunk *set, const Extent *extent, Split *split);
void spatial_split_find(const Chunk *set, const Extent *extent, uint32_t max_duplicates,
                        Split *split);

/* Measures what falls on each side, and copies it in order to its output unless that is NULL. */
void spatial_split_apply(const Split *split, const Chunk *chunk, Reference *const outputs[2],
                         Extent sides[2]);

/* The same for any kind of split, and on many threads. */
void split_apply(const Split *split, const Chunk *set, Reference *const outputs[2],
                 Extent sides[2]);

static inline BinGrid bin_grid_make(Box box, int count) {
    const Float4 size = box_size(box);
    const Float4 scale = float4_select(size > 0.0f, (float)count / size, float4_all(0.0f));
    return (BinGrid){-box_negated_low(box), scale, count};
}

/* Always a valid bin, even where the arithmetic overflows. */
static inline Int4 bin_grid_locate(const BinGrid *grid, Float4 point) {
    const Float4 position = float4_max((point - grid->low) * grid->scale, float4_all(0.0f));
    return __builtin_convertvector(float4_min(position, float4_all((float)grid->count - 1)), Int4);
}

/* Whether the bin on the split's axis belongs to the second side. */
static inline bool split_is_above(const Split *split, Int4 bins) {
    return int4_any((bins >= split->bin) & ((Int4){0, 1, 2, 3} == split->axis));
}

static inline void split_deposit(Reference reference, Reference *output, Extent *side) {
    if (output) {
        output[side->count] = reference;
    }
    extent_add(side, reference_box(reference));
}
