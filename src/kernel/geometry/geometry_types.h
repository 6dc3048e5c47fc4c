/* Compiled geometry: what is read once a hit is known. Corner positions are in the BVH's leaves. */
#pragma once

#include "kernel/geometry/curve_types.h"
#include "kernel/geometry/quadric_types.h"
#include "kernel/texture/texture_types.h"

enum {
    NO_MEDIUM = 0xffff,
    /* The tag class of what shadow rays cross: panes, and the boundaries of media. */
    CLASS_CROSSABLE = 3,
};

#define VERTEX_NORMAL_ONE 32767.0f

typedef struct Vertex {
    alignas(16) Vec2 uv;
    int16_t normal[3]; /* Outward, or zero where the mesh has none. */
} Vertex;

typedef struct VertexExtras {
    alignas(16) Rgb colour;
    float alpha;
    Vec3 tangent;
    float tangent_sign;
    Vec2 second_uv;
} VertexExtras;

typedef struct Triangle {
    alignas(16) uint32_t vertices[3];
    uint32_t surface;
} Triangle;

enum {
    SURFACE_UVS = 1 << 0,
    SURFACE_EXTRAS = 1 << 1,
    SURFACE_FLIPPED = 1 << 2, /* The outside is opposite to the winding normal. */
    SURFACE_EMITS = 1 << 3,
    SURFACE_SINGLE_SIDED = 1 << 4,
    SURFACE_VERTEX_ALPHA = 1 << 5,
    SURFACE_CUTOUT = 1 << 6, /* Its primitives have TAG_CUTOUT. */
    SURFACE_SHADOW_FLOOR = 1 << 7,
    SURFACE_TWIN = 1 << 8,         /* Another surface is its back. */
    SURFACE_BLENDED = 1 << 9,      /* Its alpha may lie between 0 and 1. */
    SURFACE_PANE = 1 << 10,        /* Thin glass, which may let light straight through. */
    SURFACE_OF_MODEL = 1 << 11,    /* It need not look as pbrt would draw it. */
    SURFACE_DIM_IN_PART = 1 << 12, /* Its `light_offset` leads to `lights.indices`. */
};

/* What the primitives of one placed shape share. Offsets wrap round, so they may be "negative". */
typedef struct Surface {
    alignas(16) uint32_t material;
    uint32_t flags;
    uint32_t light_offset; /* From a primitive's index to its light's. */
    uint16_t inside, outside;
    Input alpha;
    float alpha_cutoff;
    uint32_t emission_texture;
    uint32_t extras_offset; /* From a vertex's index to that of its extras. */
    uint32_t label;         /* In the object layer, unless its instance has one. Above 0. */
} Surface;

/* "Own" is the space of its form; "parent" is the world, or the space of its object. */
typedef struct Quadric {
    Affine to_own, to_parent;
    QuadricForm form;
    uint32_t surface;
} Quadric;

typedef struct TreeInstance {
    Affine to_object, to_world;
    uint32_t root;
    uint32_t label; /* In the object layer, or 0 to leave that to its surfaces. */
    /* The light that stands for its object's lights; NO_INDEX if they are the world's own. */
    uint32_t light;
    uint32_t motion; /* From 1; or 0. The maps of one that moves are those of mid-shutter. */
} TreeInstance;
