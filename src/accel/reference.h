/* What the builder sorts: the box of a primitive, or of a piece of a triangle. */
#pragma once

#include "accel/box.h"

/* A Box with the primitive's index in a spare lane. */
typedef struct Reference {
    Int4 negated_low;
    Float4 high;
} Reference;

/* What is known of a set of references. */
typedef struct Extent {
    Box box;
    Box centres; /* Of `box_doubled_centre`. */
    uint32_t count;
} Extent;

static inline Reference reference_make(Box box, uint32_t primitive) {
    Reference reference = {(Int4)box.negated_low, box.high};
    reference.negated_low[3] = (int32_t)primitive;
    return reference;
}

static inline Box reference_box(const Reference *reference) {
    return (Box){(Float4)(reference->negated_low & (Int4){-1, -1, -1, 0}), reference->high};
}

static inline uint32_t reference_primitive(const Reference *reference) {
    return (uint32_t)reference->negated_low[3];
}

static inline Extent extent_empty(void) {
    return (Extent){box_empty(), box_empty(), 0};
}

static inline void extent_add(Extent *extent, Box box) {
    extent->box = box_union(extent->box, box);
    extent->centres = box_union(extent->centres, box_of_point(box_doubled_centre(box)));
    extent->count++;
}

static inline void extent_merge(Extent *extent, const Extent *other) {
    extent->box = box_union(extent->box, other->box);
    extent->centres = box_union(extent->centres, other->centres);
    extent->count += other->count;
}
