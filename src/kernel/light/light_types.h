/* Compiled lights. Near lights have a place and sit in a tree; far lights have only directions. */
#pragma once

#include "kernel/scene_arrays.h"
#include "kernel/texture/texture_types.h"

typedef enum LightKind {
    LIGHT_TRIANGLE,
    LIGHT_QUADRIC,
    LIGHT_SPHERE,   /* A whole, round quadric that emits outwards: sampled by the cone it fills. */
    LIGHT_SPOT,     /* A point light is a spot whose cone is the whole sphere. */
    LIGHT_DIM,      /* The triangles of a surface where its map is dark. Only rays find them. */
    LIGHT_INSTANCE, /* All the lights of an instance's object, which have a tree of their own. */
} LightKind;

enum {
    LIGHT_TWO_SIDED = 1 << 0,
    LIGHT_FLIPPED = 1 << 1,
    LIGHT_TEXTURED = 1 << 2, /* Its surface has an emission texture or alpha. */
    LIGHT_UNSEEN = 1 << 3,   /* No ray can hit it. */
    LIGHT_SQUARED_FALLOFF = 1 << 4,
    LIGHT_FIXED_POWER = 1 << 5, /* An instance that enlarges it makes it dimmer. */
    LIGHT_BEAM_MAP = 1 << 6,    /* A spot whose intensity an image scales by direction. */
};

typedef struct SphereLight {
    Vec3 centre;
    float radius;
} SphereLight;

typedef struct SpotLight {
    Vec3 position, direction;
    float cos_inner, cos_outer, range;
} SpotLight;

typedef struct Light {
    alignas(16) Rgb strength; /* Radiance, or a spot's intensity. */
    uint32_t flags;
    LightKind kind;
    uint32_t index; /* Of its triangle, quadric, instance or beam's texture. */
    uint32_t trail; /* The turns from the tree's root to it, first in the lowest bit. */
    union {
        Vec3 corners[3];
        SphereLight sphere;
        SpotLight spot;
        uint32_t root; /* Of an instance's tree, in `object_nodes`. */
    };
} Light;

/* Marks on a link in the light tree. */
#define LIGHT_LEAF 0x80000000U /* It names a light, not a node. */
#define LIGHT_TWINS                                                                                \
    0x40000000U /* A node of two lights with the same bounds, as a quad's halves have. */

/* Bounds the place, normals and strength of some lights. */
typedef struct LightCluster {
    alignas(16) Vec3 centre;
    float radius;
    Vec3 axis;
    float intensity;
    float cos_spread, sin_spread; /* Normals lie within this angle of the axis. */
    float cos_emission;           /* Light leaves within this angle of a normal. */
    uint32_t child;               /* A node, or LIGHT_LEAF with a light. */
} LightCluster;

typedef struct LightNode {
    LightCluster sides[2];
} LightNode;

/* Half of a window. Its winding normal points to the sky. */
typedef struct Portal {
    Vec3 corners[3];
} Portal;

typedef enum FarLightKind {
    FAR_EQUAL_AREA,
    FAR_LAT_LONG,

    /* `background_radiance` passes over the rest. */
    FAR_DISTANT,
    FAR_PORTAL_SKY, /* The same radiance through all of its portals. */
    FAR_PORTAL_MAP, /* An equal-area map behind them. */
} FarLightKind;

typedef struct FarLight {
    Affine to_world, to_map; /* They may stretch, but keep volume. */
    Rgb strength;
    float probability; /* Of being the light that is sampled. */
    Vec3 direction;    /* Towards a distant light. */
    FarLightKind kind;
    uint32_t map;
    /* A map's sampling grid, in cells. Its tables start at `first_cdf`: see map_grid.h. */
    uint32_t columns, rows, first_cdf;
    uint32_t first_portal, portal_count;
} FarLight;

typedef struct LightView {
    LIGHT_ARRAYS(SCENE_ARRAY_POINTER, )
    uint32_t root; /* As `LightCluster.child`. */
    uint32_t far_count;
    float near_probability;
    Rgb sky; /* Never sampled as a light: BSDF sampling already follows it best. */
} LightView;
