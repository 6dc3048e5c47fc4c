/* What the builder sorts: the box of a primitive, or of a piece of a triangle. */
#pragma once

#include "accel/box.h"

/* A Box whose spare lanes say what it encloses. */
typedef int32_t Reference __attribute__((vector_size(sizeof(Box))));

enum {
    REFERENCE_PRIMITIVE = 3,
    REFERENCE_CUTTABLE = 7, /* A mask: all ones for a triangle. */
};

/* What is known of a set of references. */
typedef struct Extent {
    Box box;
    Box centres;  /* Of `box_doubled_centre`. */
    Float4 sizes; /* Their sum. */
    uint32_t count;
} Extent;

static const Reference REFERENCE_BOX_LANES = {-1, -1, -1, 0, -1, -1, -1, 0};

static inline Box reference_box(Reference reference) {
    return (Box)(reference & REFERENCE_BOX_LANES);
}

static inline Reference reference_with_box(Reference reference, Box box) {
    return (reference & ~REFERENCE_BOX_LANES) | ((Reference)box & REFERENCE_BOX_LANES);
}

static inline Extent extent_empty(void) {
    return (Extent){.box = box_empty(), .centres = box_empty()};
}

static inline void extent_add(Extent *extent, Box box) {
    extent->box = box_union(extent->box, box);
    extent->centres = box_union(extent->centres, box_of_point(box_doubled_centre(box)));
    extent->sizes += box_size(box);
    extent->count++;
}

static inline void extent_merge(Extent *extent, const Extent *other) {
    extent->box = box_union(extent->box, other->box);
    extent->centres = box_union(extent->centres, other->centres);
    extent->sizes += other->sizes;
    extent->count += other->count;
}
