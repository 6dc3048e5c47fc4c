/* The compressed 8-wide BVH of Ylitie, Karras and Laine 2017, and the primitives in its leaves.
 *
 * It departs from the paper in two ways. A slot owns fixed bits of `occupied`, so that a box hit
 * sets a constant mask, and the bytes this frees hold grid steps that need not be powers of two. */
#pragma once

#include "math/vec.h"

enum {
    BVH_WIDTH = 8,
    BVH_LEAF_SIZE = 3,
    BVH_INNER_SHIFT = BVH_WIDTH * BVH_LEAF_SIZE,
    BVH_MAX_DEPTH = 24, /* Of one tree, in wide nodes. */
};

/* Slot s suits rays whose direction is negative on the axes set in s (x is bit 0): such a ray
 * visits inner children in the order s ^ 0, s ^ 1, ... s ^ 7. */
typedef struct BvhNode {
    alignas(16) Vec3 origin;
    /* Bits 3s to 3s + 2: the primitives of leaf slot s. Bit 24 + s: slot s is an inner node. */
    uint32_t occupied;
    uint32_t first_child;     /* Inner children follow one another, in slot order. */
    uint32_t first_primitive; /* So do primitives, in the order of their bits. */
    uint16_t step[4];         /* The upper half of a positive float, for x, y and z. */
    struct {
        uint8_t low[BVH_WIDTH], high[BVH_WIDTH]; /* A plane lies at origin + step * this. */
    } planes[3];
} BvhNode;

/* What a ray finds in a node. */
typedef struct NodeHits {
    uint32_t met; /* The bits of `occupied` whose boxes it may meet. */
    uint32_t occupied, first_child, first_primitive;
} NodeHits;

typedef enum PrimitiveKind {
    PRIMITIVE_TRIANGLE,
    PRIMITIVE_QUADRIC,
    PRIMITIVE_INSTANCE,
    PRIMITIVE_CURVE,
} PrimitiveKind;

/* A tag says what a primitive is without another load. */
enum {
    TAG_INDEX_MASK = (1 << 27) - 1, /* Into the scene's array of its kind. */
    TAG_CLASS_SHIFT = 27,           /* Two bits that group materials of like cost. */
    TAG_CUTOUT = 1 << 29,           /* It has alpha, so a hit may be ignored. */
    TAG_KIND_SHIFT = 30,
};

/* One coordinate of a triangle's three corners. */
typedef struct PrimitiveRow {
    alignas(16) float a;
    float b, c;
    uint32_t tag; /* The same in every row. */
} PrimitiveRow;

/* Stored by axis, so that the watertight test permutes axes by the order of its loads. For quadrics
 * and instances, corners a and b are the low and high corner of the bounds, and c is b. For curves,
 * see curve_types.h. */
typedef struct Primitive {
    PrimitiveRow rows[3];
} Primitive;

/* The bits of `occupied` that a slot owns. */
INLINE uint32_t bvh_slot_bits(int slot) {
    return 7U << (BVH_LEAF_SIZE * slot) | 1U << (BVH_INNER_SHIFT + slot);
}

INLINE PrimitiveKind tag_kind(uint32_t tag) {
    return (PrimitiveKind)(tag >> TAG_KIND_SHIFT);
}

INLINE uint32_t tag_index(uint32_t tag) {
    return tag & TAG_INDEX_MASK;
}

INLINE uint32_t tag_class(uint32_t tag) {
    return tag >> TAG_CLASS_SHIFT & 3;
}

INLINE Primitive primitive_make(Vec3 a, Vec3 b, Vec3 c, uint32_t tag) {
    const Primitive p = {{{a.x, b.x, c.x, tag}, {a.y, b.y, c.y, tag}, {a.z, b.z, c.z, tag}}};
    return p;
}

INLINE void primitive_corners(const Primitive *primitive, Vec3 corners[3]) {
    const PrimitiveRow x = primitive->rows[0];
    const PrimitiveRow y = primitive->rows[1];
    const PrimitiveRow z = primitive->rows[2];
    corners[0] = vec3(x.a, y.a, z.a);
    corners[1] = vec3(x.b, y.b, z.b);
    corners[2] = vec3(x.c, y.c, z.c);
}
