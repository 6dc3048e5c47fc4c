/* What a frame has learned of its light, and paths are guided by. */
#pragma once

#include "math/rgb.h"
#include "math/vec.h"

enum {
    QUADTREE_LEVELS = 5,
    QUADTREE_SIDE = 1 << QUADTREE_LEVELS,
    QUADTREE_BINS = QUADTREE_SIDE * QUADTREE_SIDE,
    QUADTREE_NODES = (QUADTREE_BINS - 1) / 3,
};

/* A density over the unit square. The children of node n are 4n + 1 to 4n + 4. A node holds three
 * chances of ten bits: of its left half, and of the upper quarter of each half. */
typedef struct Quadtree {
    uint32_t nodes[QUADTREE_NODES];
} Quadtree;

/* What a vertex draws two numbers for. */
typedef enum GuidedDraw {
    DRAW_DIRECTION, /* Its square is the sphere, by the equal-area map. */
    DRAW_LIGHT,     /* Its square is the two numbers that `light_sample` takes. */
    DRAW_COUNT,
} GuidedDraw;

/* A cube of space, for the surfaces in it that face one way. */
typedef struct GuidingCell {
    alignas(16) float chances[DRAW_COUNT]; /* Of following each quadtree. */
    /* Times a ray's importance, the chance of tracing it. 0 if too little is known. */
    float worths[DRAW_COUNT];
} GuidingCell;

enum {
    OCTREE_ROOTS = 7, /* One for each way that a surface can face, and one for all round. */
    OCTREE_LEVELS = 18,
    OCTANTS = 8,
    FIELD_MOST_CELLS = 2048,
};

/* A point belongs to the smallest cell that holds it. */
typedef struct CellOctree {
    const uint16_t *children; /* OCTANTS for each cell; 0 for none. */
    Vec3 corner;
    float scale; /* From the world to the sides of the smallest cells. */
} CellOctree;

/* The full frame in blocks. */
typedef struct BlockGrid {
    int columns, rows;
    Vec2 scale; /* From pixels to blocks. */
} BlockGrid;

typedef struct BlockImportance {
    alignas(16) Rgb weights; /* From light to a share of the picture's value there. */
} BlockImportance;

typedef struct GuidingField {
    const GuidingCell *cells;  /* NULL if paths are not guided. */
    const Quadtree *quadtrees; /* DRAW_COUNT for each cell. */
    CellOctree octree;
    const BlockImportance *importance;
    BlockGrid blocks;
} GuidingField;
