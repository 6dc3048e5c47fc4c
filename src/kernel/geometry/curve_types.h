/* Curves, as they are traced: each segment is cut into straight pieces, one to a leaf's slot.
 *
 * A piece's Primitive has its two ends as corners a and b. Corner c holds their radii, and the bits
 * of its form. So most rays that miss it need no other load. */
#pragma once

#include "math/affine.h"

typedef enum CurveType {
    CURVE_FLAT,   /* A strip that is turned to face each ray. */
    CURVE_RIBBON, /* The same, narrowed by the cosine to its normal. */
    CURVE_TUBE,
} CurveType;

/* A form is a CurveType, and above it 1 + the index of a CurveSpace, or 0 for none. */
enum {
    CURVE_SPACE_SHIFT = 2,
    CURVE_TYPE_MASK = (1 << CURVE_SPACE_SHIFT) - 1,
};

/* How many radii a piece may reach from its axis: the corner of a mitre sticks out. */
#define CURVE_REACH 1.0625f

/* Directions here are packed. Pieces meet in the plane across the tangent that they share. */
typedef struct CurvePiece {
    alignas(16) uint32_t tangents[2];
    uint16_t step, steps; /* It is this one of so many in its segment. */
    uint32_t surface;
} CurvePiece;

typedef struct RibbonPiece {
    uint32_t normals[2];
} RibbonPiece;

/* Where a curve that is stretched or mirrored is round again. The radii, tangents and normals of
 * its pieces are in this space, which has no shorter lengths than its parent. */
typedef struct CurveSpace {
    Affine to_own, to_parent;
} CurveSpace;

#define OCTAHEDRAL_ONE 32767.0f

/* On an unfolded octahedron. Cigolle et al. 2014, A Survey of Efficient Representations for
 * Independent Unit Vectors. */
INLINE uint32_t direction_pack(Vec3 d) {
    const Vec3 on = vec3_scale(d, 1.0f / (fabsf(d.x) + fabsf(d.y) + fabsf(d.z)));
    const float under = min_float(on.z, 0.0f);
    const Vec2 p = vec2(on.x + copysignf(under, on.x), on.y + copysignf(under, on.y));
    return (uint32_t)fmaf(p.x, OCTAHEDRAL_ONE, OCTAHEDRAL_ONE + 0.5f) |
           (uint32_t)fmaf(p.y, OCTAHEDRAL_ONE, OCTAHEDRAL_ONE + 0.5f) << 16;
}

/* The result is not unit. */
INLINE Vec3 direction_unpack(uint32_t bits) {
    const float x = (float)(bits & 0xffff) - OCTAHEDRAL_ONE;
    const float y = (float)(bits >> 16) - OCTAHEDRAL_ONE;
    const float z = OCTAHEDRAL_ONE - fabsf(x) - fabsf(y);
    const float under = min_float(z, 0.0f);
    return vec3(x - copysignf(under, x), y - copysignf(under, y), z);
}
