/* Splits that cut triangles. Stich, Friedrich and Dietrich 2009, Spatial Splits in Bounding Volume
 * Hierarchies. */
#include "accel/bins.h"

enum {
    SPATIAL_BINS = 16,
    SPATIAL_CHUNK_SIZE = CHUNK_SIZE / 4,
};

/* Bounds the rounding in a point on an edge, relative to the size of the edge's coordinates. */
static const float EDGE_ERROR = 0x1p-21f;

typedef struct Corners {
    Float4 at[3];
} Corners;

static bool is_triangle(const Primitive *primitive) {
    return tag_kind(primitive->rows[0].tag) == PRIMITIVE_TRIANGLE;
}

static Corners corners_of(const Primitive *primitive) {
    Vec3 corners[3];
    primitive_corners(primitive, corners);
    return (Corners){{float4_from(corners[0]), float4_from(corners[1]), float4_from(corners[2])}};
}

static float bin_plane(const BinGrid *grid, int axis, int bin) {
    return grid->low[axis] + (float)bin / grid->scale[axis];
}

static inline Box edge_crossing(Float4 a, Float4 b, int axis, float plane) {
    const Float4 point = a + (b - a) * ((plane - a[axis]) / (b[axis] - a[axis]));
    const Float4 error = (float4_max(a, -a) + float4_max(b, -b)) * EDGE_ERROR + FLT_MIN;
    return (Box){error - point, error + point};
}

/* Encloses what lies within `box` of the triangle on each side of the plane. */
static inline void triangle_cut(const Corners *corners, Box box, int axis, float plane,
                                Box parts[2]) {
    Box below = box_empty();
    Box above = box_empty();
    UNROLL
    for (int i = 0; i < 3; i++) {
        const Float4 a = corners->at[i];
        const Float4 b = corners->at[(i + 1) % 3];
        if (a[axis] < plane) {
            below = box_union(below, box_of_point(a));
        } else {
            above = box_union(above, box_of_point(a));
        }
        if ((a[axis] < plane) != (b[axis] < plane)) {
            const Box crossing = edge_crossing(a, b, axis, plane);
            below = box_union(below, crossing);
            above = box_union(above, crossing);
        }
    }
    const Int4 on_axis = (Int4){0, 1, 2, 3} == axis;
    below.high = float4_select(on_axis, float4_all(plane), below.high);
    above.negated_low = float4_select(on_axis, float4_all(-plane), above.negated_low);
    parts[0] = box_intersection(below, box);
    parts[1] = box_intersection(above, box);
}

static void bin_pieces(Bins *bins, const BinGrid *grid, const Primitive *primitive, Box box,
                       int axis, int first, int last) {
    const Corners corners = corners_of(primitive);
    for (int bin = first; bin < last; bin++) {
        Box parts[2];
        triangle_cut(&corners, box, axis, bin_plane(grid, axis, bin + 1), parts);
        bins->at[bin][axis].box = box_union(bins->at[bin][axis].box, parts[0]);
        box = parts[1];
    }
    bins->at[last][axis].box = box_union(bins->at[last][axis].box, box);
}

/* The first and last bin of a reference. What cannot be cut goes whole where its centre is. */
static inline void bin_span(const BinGrid *grid, const Primitive *primitive, Box box,
                            Int4 span[2]) {
    span[0] = bin_grid_locate(grid, -box.negated_low);
    span[1] = bin_grid_locate(grid, box.high);
    const Int4 crosses = span[0] != span[1];
    if ((crosses[0] | crosses[1] | crosses[2]) && !is_triangle(primitive)) {
        span[0] = span[1] = (span[0] + span[1]) / 2;
    }
}

static void bin_boxes(Bins *bins, const BinGrid *grid, const ReferenceSet *set, uint32_t begin,
                      uint32_t end) {
    for (uint32_t i = begin; i < end; i++) {
        const Primitive *primitive = &set->primitives[reference_primitive(&set->references[i])];
        const Box box = reference_box(&set->references[i]);
        Int4 span[2];
        bin_span(grid, primitive, box, span);
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            Bin *first = &bins->at[span[0][axis]][axis];
            Bin *last = &bins->at[span[1][axis]][axis];
            first->entries++;
            last->exits++;
            if (first == last) {
                first->box = box_union(first->box, box);
            } else {
                bin_pieces(bins, grid, primitive, box, axis, span[0][axis], span[1][axis]);
            }
        }
    }
}

Split spatial_split_find(const ReferenceSet *set, uint32_t max_duplicates) {
    Split split = {.kind = SPLIT_SPACE, .grid = bin_grid_make(set->extent.box, SPATIAL_BINS)};
    bins_find_split(set, bin_boxes, SPATIAL_CHUNK_SIZE, max_duplicates, &split);
    return split;
}

/* What moving a cut reference whole to one side adds to the split's cost. */
static float unsplit_cost(const Split *split, Box box, int side) {
    const Box *boxes = split->boxes;
    const float growth = box_half_area(box_union(boxes[side], box)) - box_half_area(boxes[side]);
    return growth * (float)split->counts[side] - box_half_area(boxes[!side]);
}

unsigned spatial_split_cut(const Split *split, const Primitive *primitives,
                           const Reference *reference, Box parts[2]) {
    const Primitive *primitive = &primitives[reference_primitive(reference)];
    const Box box = reference_box(reference);
    const int axis = split->axis;
    Int4 span[2];
    bin_span(&split->grid, primitive, box, span);
    int side = span[0][axis] >= split->bin;
    if (!side && span[1][axis] >= split->bin) {
        const float costs[2] = {unsplit_cost(split, box, 0), unsplit_cost(split, box, 1)};
        side = costs[1] < costs[0];
        if (costs[side] > 0.0f) {
            const Corners corners = corners_of(primitive);
            triangle_cut(&corners, box, axis, bin_plane(&split->grid, axis, split->bin), parts);
            const unsigned sides =
                (box_is_empty(parts[0]) ? 0 : 1) | (box_is_empty(parts[1]) ? 0 : 2);
            if (sides) {
                return sides;
            }
        }
    }
    parts[side] = box;
    return 1U << side;
}
