/* Finding a vertex's place in a GuidingField. */
#pragma once

#include "kernel/checked.h"
#include "kernel/guiding/quadtree.h"

/* A point in the sides of the smallest cells, and the root for the way that it faces. */
typedef struct OctreeKey {
    alignas(16) uint32_t x;
    uint32_t y, z, root;
} OctreeKey;

INLINE uint32_t octree_steps(float offset, float scale) {
    return (uint32_t)min_float(max_float(offset * scale, 0.0f), (1 << OCTREE_LEVELS) - 1);
}

/* `normal` is zero where light counts from all sides. */
INLINE OctreeKey octree_key(const CellOctree *octree, Vec3 position, Vec3 normal) {
    const Vec3 offset = vec3_sub(position, octree->corner), size = vec3_abs(normal);
    const float largest = vec3_largest(size);
    const uint32_t axis = size.x == largest ? 0 : size.y == largest ? 1 : 2;
    const uint32_t facing = 2 * axis + (vec3_at(normal, (int)axis) < 0.0f);
    const OctreeKey key = {
        octree_steps(offset.x, octree->scale), octree_steps(offset.y, octree->scale),
        octree_steps(offset.z, octree->scale), largest > 0.0f ? facing : OCTREE_ROOTS - 1};
    return key;
}

typedef struct OctreePlace {
    uint32_t cell, level;
    uint32_t octant; /* Of the cell, which has no child there. */
} OctreePlace;

INLINE OctreePlace octree_find(const CellOctree *octree, OctreeKey key) {
    OctreePlace place = {key.root, 0, 0};
    for (;; place.level++) {
        const uint32_t shift = OCTREE_LEVELS - 1 - place.level;
        place.octant = (key.x >> shift & 1) | (key.y >> shift & 1) << 1 | (key.z >> shift & 1) << 2;
        const uint32_t child = octree->children[place.cell * OCTANTS + place.octant];
        if (child == 0) {
            return place;
        }
        place.cell = child;
    }
}

INLINE uint32_t block_index(const BlockGrid *grid, int x, int y) {
    const int column = clamp_int((int)((float)x * grid->scale.x), 0, grid->columns - 1);
    const int row = clamp_int((int)((float)y * grid->scale.y), 0, grid->rows - 1);
    return (uint32_t)(row * grid->columns + column);
}

INLINE Rgb field_importance(const GuidingField *field, int x, int y) {
    return LOAD(field->importance[block_index(&field->blocks, x, y)]).weights;
}
