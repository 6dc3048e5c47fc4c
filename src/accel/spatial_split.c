/* Splits that cut triangles. Stich, Friedrich and Dietrich 2009, Spatial Splits in Bounding Volume
 * Hierarchies. */
#include "accel/split.h"
#include "accel/triangle_cut.h"

enum {
    SPATIAL_BINS = 8
};

/* A reference's first and last bin on each axis. */
typedef struct BinSpan {
    Int4 first, last;
} BinSpan;

/* A reference shorter than a bin is not worth cutting: it goes whole where its centre is. */
static inline BinSpan span_of(const BinGrid *grid, Reference reference) {
    const Box box = reference_box(reference);
    const Int4 cut = (box_size(box) * grid->scale > 1.0f) & reference[REFERENCE_CUTTABLE];
    const Float4 centre = 0.5f * box_doubled_centre(box);
    return (BinSpan){bin_grid_locate(grid, float4_select(cut, -box_negated_low(box), centre)),
                     bin_grid_locate(grid, float4_select(cut, box_high(box), centre))};
}

static float bin_plane(const BinGrid *grid, int axis, int bin) {
    return grid->low[axis] + (float)bin / grid->scale[axis];
}

static void bin_pieces(Bin *bins, const BinGrid *grid, const Primitive *triangle, Box whole,
                       BinSpan span) {
    const Corners corners = corners_of(triangle);
    for (int axis = 0; axis < 3; axis++) {
        Box pieces[2] = {whole, whole};
        for (int bin = span.first[axis]; bin < span.last[axis]; bin++) {
            triangle_cut(&corners, pieces[1], axis, bin_plane(grid, axis, bin + 1), pieces);
            bins[bin].boxes[axis] = box_union(bins[bin].boxes[axis], pieces[0]);
        }
        Bin *last = &bins[span.last[axis]];
        last->boxes[axis] = box_union(last->boxes[axis], pieces[1]);
        last->exits[axis]++;
        bins[span.first[axis]].entries[axis]++;
    }
}

static void bin_boxes(Bin *bins, const BinGrid *shared_grid, const Chunk *chunk) {
    const BinGrid grid = *shared_grid;
    const Reference *end = chunk->references + chunk->count;
    for (const Reference *reference = chunk->references; reference < end; reference++) {
        const Box box = reference_box(*reference);
        const BinSpan span = span_of(&grid, *reference);
        if (int4_any(span.first != span.last)) {
            const Primitive *triangle = &chunk->primitives[(*reference)[REFERENCE_PRIMITIVE]];
            bin_pieces(bins, shared_grid, triangle, box, span);
            continue;
        }
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            Bin *bin = &bins[span.first[axis]];
            bin->boxes[axis] = box_union(bin->boxes[axis], box);
            bin->entries[axis]++;
            bin->exits[axis]++;
        }
    }
}

void spatial_split_find(const Chunk *set, const Extent *extent, uint32_t max_duplicates,
                        Split *split) {
    split->kind = SPLIT_SPACE;
    split->grid = bin_grid_make(extent->box, SPATIAL_BINS);
    bins_find_split(set, bin_boxes, max_duplicates, split);
}

/* What moving a reference whole to one side, instead of cutting it, adds to the split's cost. */
static float unsplit_cost(const Split *split, Box box, int side) {
    const Box *boxes = split->boxes;
    const float growth = box_half_area(box_union(boxes[side], box)) - box_half_area(boxes[side]);
    return growth * (float)split->counts[side] - box_half_area(boxes[!side]);
}

/* The pieces of a reference that spans the plane. One is empty if it is better kept whole. */
static void cut_or_keep(const Split *split, const Primitive *triangle, Box box, Box pieces[2]) {
    const float costs[2] = {unsplit_cost(split, box, 0), unsplit_cost(split, box, 1)};
    const int cheaper = costs[1] < costs[0];
    if (costs[cheaper] > 0.0f) {
        const Corners corners = corners_of(triangle);
        const float plane = bin_plane(&split->grid, split->axis, split->bin);
        triangle_cut(&corners, box, split->axis, plane, pieces);
        if (!box_is_empty(pieces[0]) || !box_is_empty(pieces[1])) {
            return;
        }
    }
    pieces[cheaper] = box;
    pieces[!cheaper] = box_empty();
}

void spatial_split_apply(const Split *shared_split, const Chunk *chunk, Reference *const outputs[2],
                         Extent sides[2]) {
    const Split split = *shared_split;
    Extent below = extent_empty();
    Extent above = extent_empty();
    for (uint32_t i = 0; i < chunk->count; i++) {
        const Reference reference = chunk->references[i];
        const BinSpan span = span_of(&split.grid, reference);
        if (split_is_above(&split, span.first)) {
            split_deposit(reference, outputs[1], &above);
        } else if (!split_is_above(&split, span.last)) {
            split_deposit(reference, outputs[0], &below);
        } else {
            Box pieces[2];
            cut_or_keep(shared_split, &chunk->primitives[reference[REFERENCE_PRIMITIVE]],
                        reference_box(reference), pieces);
            if (!box_is_empty(pieces[0])) {
                split_deposit(reference_with_box(reference, pieces[0]), outputs[0], &below);
            }
            if (!box_is_empty(pieces[1])) {
                split_deposit(reference_with_box(reference, pieces[1]), outputs[1], &above);
            }
        }
    }
    sides[0] = below;
    sides[1] = above;
}
