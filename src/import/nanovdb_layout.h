/* Where things lie in a NanoVDB file with float grids: sizes and offsets in bytes, little-endian.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A file is segments. Each is a header, an entry and a name for each grid, and then the grids. */
enum {
    SEGMENT_VERSION = 8,
    SEGMENT_GRID_COUNT = 12,
    SEGMENT_CODEC = 14,
    SEGMENT_BYTES = 16,

    ENTRY_GRID_BYTES = 0,
    ENTRY_STORED_BYTES = 8,
    ENTRY_NAME_BYTES = 136,
    ENTRY_BYTES = 176,

    NANO_MAJOR_VERSION = 32,
    NANO_MAJOR_SHIFT = 21,
    NANO_CODEC_NONE = 0,
    NANO_CODEC_ZIP = 1,
    NANO_CODEC_BLOSC = 2,
};

/* A grid is a header, the tree's header, and the nodes. */
enum {
    NANO_GRID_VERSION = 16,
    NANO_GRID_MATRIX = 384, /* Nine doubles by rows, from index to world. */
    NANO_GRID_TRANSLATION = 528,
    NANO_GRID_BOX = 560,
    NANO_GRID_CLASS = 632,
    NANO_GRID_TYPE = 636,
    NANO_TREE = 672,
    NANO_TREE_ROOT = NANO_TREE + 24, /* Its offset from the tree's header. */
    NANO_HEADERS_BYTES = NANO_TREE + 64,

    NANO_TYPE_FLOAT = 1,
    NANO_CLASS_UNKNOWN = 0,
    NANO_CLASS_FOG = 2,
};

/* The root lists tiles 4096 voxels a side. Below it are nodes of 32^3 slots, nodes of 16^3, and
 * leaves of 8^3 values, all with z running fastest. A child's offset counts from its parent. */
enum {
    ROOT_TILE_COUNT = 24,
    ROOT_BACKGROUND = 28,
    ROOT_BYTES = 64,
    ROOT_TILE_KEY = 0,
    ROOT_TILE_CHILD = 8, /* 0 if the tile is one value. */
    ROOT_TILE_VALUE = 20,
    ROOT_TILE_BYTES = 32,
    ROOT_TILE_SHIFT = 12,
    ROOT_KEY_BITS = 21,

    NANO_INNER_LEVELS = 2,
    NANO_SLOT_BYTES = 8, /* A child's offset, or a value. */
    NANO_UPPER_SLOTS = 8256,
    NANO_UPPER_BYTES = NANO_UPPER_SLOTS + 32768 * NANO_SLOT_BYTES,
    NANO_LOWER_SLOTS = 1088,
    NANO_LOWER_BYTES = NANO_LOWER_SLOTS + 4096 * NANO_SLOT_BYTES,
    NANO_LEAF_SIDE = 8,
    NANO_LEAF_VALUES = 96,
    NANO_LEAF_BYTES = NANO_LEAF_VALUES + 512 * sizeof(float),
};

typedef struct NanoLevel {
    uint32_t side_bits, slot_shift; /* A slot spans 2^slot_shift voxels a side. */
    uint32_t child_mask, slots, bytes;
} NanoLevel;

static const NanoLevel NANO_LEVELS[NANO_INNER_LEVELS] = {
    {5, 7, 32 + 4096, NANO_UPPER_SLOTS, NANO_UPPER_BYTES},
    {4, 3, 32 + 512, NANO_LOWER_SLOTS, NANO_LOWER_BYTES},
};

/* Nothing in a file need be aligned. */
#define NANO_READ(Type, bytes) (*(const Type *)memcpy(&(Type){0}, bytes, sizeof(Type)))

static inline bool nano_has_child(const NanoLevel *level, const uint8_t *node, size_t slot) {
    return node[level->child_mask + slot / 8] >> slot % 8 & 1;
}

static inline const uint8_t *nano_slot(const NanoLevel *level, const uint8_t *node, size_t slot) {
    return node + level->slots + slot * NANO_SLOT_BYTES;
}

static inline const uint8_t *nano_root_tile(const uint8_t *root, size_t tile) {
    return root + ROOT_BYTES + tile * ROOT_TILE_BYTES;
}
