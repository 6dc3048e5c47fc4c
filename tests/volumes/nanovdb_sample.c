#include "volumes/nanovdb_sample.h"

#include <stdlib.h>

static void headers_write(char *file) {
    const uint32_t version = NANO_MAJOR_VERSION << NANO_MAJOR_SHIFT;
    const char magic[8] = "NanoVDB0";
    char *entry = file + SAMPLE_ENTRY, *grid = file + SAMPLE_GRID;
    memcpy(file, magic, sizeof magic);
    NANO_WRITE(uint32_t, file + SEGMENT_VERSION, version);
    NANO_WRITE(uint16_t, file + SEGMENT_GRID_COUNT, 1);
    NANO_WRITE(uint64_t, entry + ENTRY_GRID_BYTES, SAMPLE_BYTES - SAMPLE_GRID);
    NANO_WRITE(uint64_t, entry + ENTRY_STORED_BYTES, SAMPLE_BYTES - SAMPLE_GRID);
    NANO_WRITE(uint32_t, entry + ENTRY_NAME_BYTES, sizeof "density");
    memcpy(entry + ENTRY_BYTES, "density", sizeof "density");

    memcpy(grid, magic, sizeof magic);
    NANO_WRITE(uint32_t, grid + NANO_GRID_VERSION, version);
    memcpy(grid + NANO_GRID_MATRIX, (double[]){1, 0, 0, 0, 1, 0, 0, 0, 1}, sizeof(double[9]));
    memcpy(grid + NANO_GRID_BOX, (double[]){-8, -8, -8, 24, 24, 24}, sizeof(double[6]));
    NANO_WRITE(uint32_t, grid + NANO_GRID_CLASS, NANO_CLASS_FOG);
    NANO_WRITE(uint32_t, grid + NANO_GRID_TYPE, NANO_TYPE_FLOAT);
    NANO_WRITE(uint64_t, grid + NANO_TREE_ROOT, NANO_HEADERS_BYTES - NANO_TREE);
}

Bytes nanovdb_sample(void) {
    char *file = calloc(SAMPLE_BYTES + 1, 1);
    if (!file) {
        abort();
    }
    headers_write(file);
    char *root = file + SAMPLE_ROOT, *second_tile = root + ROOT_BYTES + ROOT_TILE_BYTES;
    NANO_WRITE(uint32_t, root + ROOT_TILE_COUNT, 2);
    NANO_WRITE(float, root + ROOT_BACKGROUND, 0.5f);
    NANO_WRITE(int64_t, root + ROOT_BYTES + ROOT_TILE_CHILD, SAMPLE_UPPER - SAMPLE_ROOT);
    NANO_WRITE(uint64_t, second_tile + ROOT_TILE_KEY,
               (uint64_t)(UINT32_MAX >> ROOT_TILE_SHIFT) << 2 * ROOT_KEY_BITS);
    NANO_WRITE(float, second_tile + ROOT_TILE_VALUE, 3.0f);

    char *node = file + SAMPLE_UPPER;
    for (const NanoLevel *level = NANO_LEVELS; level < NANO_LEVELS + NANO_INNER_LEVELS; level++) {
        node[level->child_mask] = 1;
        NANO_WRITE(int64_t, node + level->slots, level->bytes);
        node += level->bytes;
    }
    const size_t next_along_x = (size_t)16 * 16 * NANO_SLOT_BYTES;
    NANO_WRITE(float, file + SAMPLE_LOWER + NANO_LEVELS[1].slots + next_along_x, 2.0f);
    for (size_t i = 0; i < 512; i++) {
        const size_t value = i / 64 + i / 8 % 8 * 10 + i % 8 * 100;
        NANO_WRITE(float, node + NANO_LEAF_VALUES + i * sizeof(float), (float)value);
    }
    return (Bytes){file, SAMPLE_BYTES};
}
