/* What the builder sorts: the box of a primitive, or of a piece of a triangle. */
#pragma once

#include "accel/box.h"
#include "kernel/geometry/bvh_types.h"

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

enum {
    MIN_CHUNK_SIZE = 16384,
    MAX_CHUNKS = 64,
};

/* A run of references. A long one is worked on in parts, which depend on its length alone, so that
 * sums round alike on any number of threads. */
typedef struct Chunk {
    const Primitive *primitives; /* All that references may point to. */
    Reference *references;
    uint32_t count;
} Chunk;

static inline uint32_t chunk_count(const Chunk *whole) {
    return (uint32_t)clamp_int((int)(whole->count / MIN_CHUNK_SIZE), 1, MAX_CHUNKS);
}

static inline Chunk chunk_at(const Chunk *whole, uint32_t index) {
    const uint64_t begin = (uint64_t)whole->count * index / chunk_count(whole);
    const uint64_t end = (uint64_t)whole->count * (index + 1) / chunk_count(whole);
    return (Chunk){whole->primitives, whole->references + begin, (uint32_t)(end - begin)};
}
