/* The largest inputs that tessera takes. Each is checked before memory is taken for it. */
#pragma once

enum {
    LIMIT_FRAME_SIDE = 32768,
    LIMIT_FRAME_PIXELS = 1 << 28,
    LIMIT_DEPTH = 10000,
    LIMIT_TRIANGLES = 100000000, /* Stored ones: an instanced mesh counts once. */
    LIMIT_VERTICES = 300000000,
    LIMIT_CURVE_SEGMENTS = 20000000, /* Stored ones. */
    LIMIT_INSTANCES = 50000000,
    LIMIT_MOTIONS = 10000000,
    LIMIT_GRID_SIDE = 65536,
    LIMIT_BRICKS = 1 << 25,          /* In the boxes of all grids, empty ones too. */
    LIMIT_VOXEL_VALUES = 2000000000, /* A brick that varies stores 729 for each channel. */
};
