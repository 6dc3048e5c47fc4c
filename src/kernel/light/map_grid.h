/* The grid of CDFs by which an environment map is sampled.
 *
 * A block of cells is chosen first, and then a cell in it. The blocks have a table for each way
 * that a receiver can face, weighted by its cosine, so few samples fall under its horizon. */
#pragma once

#include "kernel/light/light_types.h"

enum {
    MAP_BLOCK_COLUMNS = 32,
    MAP_BLOCK_ROWS = 16,
    MAP_BLOCKS = MAP_BLOCK_COLUMNS * MAP_BLOCK_ROWS,
    FACING_SIDE = 8, /* Facings are the squares of an octahedral map. */
    FACING_ALL_ROUND = FACING_SIDE * FACING_SIDE,
    FACING_COUNT,
};

/* A table is the marginal CDF over its rows, and then the conditional CDF of each row. */
INLINE uint32_t cdf_row_start(uint32_t columns, uint32_t rows, uint32_t row) {
    return rows + 1 + row * (columns + 1);
}

INLINE uint32_t cdf_table_size(uint32_t columns, uint32_t rows) {
    return cdf_row_start(columns, rows, rows);
}

INLINE float cdf_table_share(const float *table, uint32_t columns, uint32_t rows, uint32_t column,
                             uint32_t row) {
    const float *cells = &table[cdf_row_start(columns, rows, row)];
    return (table[row + 1] - table[row]) * (cells[column + 1] - cells[column]);
}

/* Returns the cell whose span of `cdf` holds `u`, and leaves `u` uniform in [0, 1) again. */
INLINE uint32_t cdf_invert(const float *cdf, uint32_t count, float *u, float *share) {
    uint32_t cell = 0;
    for (uint32_t left = count; left > 1; left -= left / 2) {
        cell += cdf[cell + left / 2] <= *u ? left / 2 : 0;
    }
    *share = cdf[cell + 1] - cdf[cell];
    *u = min_float((*u - cdf[cell]) / *share, ONE_BELOW);
    return cell;
}

typedef struct GridChoice {
    uint32_t column, row;
    float share;
} GridChoice;

INLINE GridChoice cdf_table_sample(const float *table, uint32_t columns, uint32_t rows, Vec2 *u) {
    GridChoice choice;
    float of_row = 0.0f;
    choice.row = cdf_invert(table, rows, &u->y, &of_row);
    choice.column =
        cdf_invert(&table[cdf_row_start(columns, rows, choice.row)], columns, &u->x, &choice.share);
    choice.share *= of_row;
    return choice;
}

/* The cells on each side of a block. The last blocks may reach past the grid, or lie outside it. */
INLINE uint32_t map_block_width(const FarLight *light) {
    return (light->columns + MAP_BLOCK_COLUMNS - 1) / MAP_BLOCK_COLUMNS;
}

INLINE uint32_t map_block_height(const FarLight *light) {
    return (light->rows + MAP_BLOCK_ROWS - 1) / MAP_BLOCK_ROWS;
}

/* These count from the start of `cdfs`. */
INLINE uint32_t map_facing_start(const FarLight *light, uint32_t facing) {
    return light->first_cdf + facing * cdf_table_size(MAP_BLOCK_COLUMNS, MAP_BLOCK_ROWS);
}

INLINE uint32_t map_block_start(const FarLight *light, uint32_t block) {
    return map_facing_start(light, FACING_COUNT) +
           block * cdf_table_size(map_block_width(light), map_block_height(light));
}

/* Folds the lower half of an octahedron out to the corners of its square, or back. */
INLINE Vec2 octahedron_fold(Vec2 p) {
    return vec2(copysignf(1.0f - fabsf(p.y), p.x), copysignf(1.0f - fabsf(p.x), p.y));
}

/* `normal` is a Receiver's. */
INLINE const float *map_facing_table(const LightView *lights, const FarLight *light, Vec3 normal) {
    const Vec3 own = affine_normal(&light->to_world, normal);
    const float size = fabsf(own.x) + fabsf(own.y) + fabsf(own.z);
    uint32_t facing = FACING_ALL_ROUND;
    if (size > 0.0f) {
        const Vec2 upper = vec2(own.x / size, own.y / size);
        const Vec2 p = own.z < 0.0f ? octahedron_fold(upper) : upper;
        const float half = 0.5f * FACING_SIDE;
        facing =
            (uint32_t)(clamp_int((int)fmaf(p.y, half, half), 0, FACING_SIDE - 1) * FACING_SIDE +
                       clamp_int((int)fmaf(p.x, half, half), 0, FACING_SIDE - 1));
    }
    return &AT(lights->cdfs, map_facing_start(light, facing));
}

INLINE const float *map_block_table(const LightView *lights, const FarLight *light, uint32_t column,
                                    uint32_t row) {
    const uint32_t first = map_block_start(light, row * MAP_BLOCK_COLUMNS + column);
    CHECK_SPAN(lights->cdfs, first,
               cdf_table_size(map_block_width(light), map_block_height(light)));
    return &lights->cdfs[first];
}

/* Moves `u` to a point of the map, and returns the chance of its cell. */
INLINE float map_grid_sample(const LightView *lights, const FarLight *light, Vec3 normal, Vec2 *u) {
    const uint32_t width = map_block_width(light), height = map_block_height(light);
    const GridChoice block = cdf_table_sample(map_facing_table(lights, light, normal),
                                              MAP_BLOCK_COLUMNS, MAP_BLOCK_ROWS, u);
    const GridChoice cell =
        cdf_table_sample(map_block_table(lights, light, block.column, block.row), width, height, u);
    const float edge = 0x1p-10f; /* So that the way back from a direction finds the same cell. */
    *u = vec2(((float)(block.column * width + cell.column) + clamp_float(u->x, edge, 1.0f - edge)) /
                  (float)light->columns,
              ((float)(block.row * height + cell.row) + clamp_float(u->y, edge, 1.0f - edge)) /
                  (float)light->rows);
    return block.share * cell.share;
}

/* The chance that `map_grid_sample` gives a cell. */
INLINE float map_grid_share(const LightView *lights, const FarLight *light, Vec3 normal,
                            uint32_t column, uint32_t row) {
    const uint32_t width = map_block_width(light), height = map_block_height(light);
    /* Exact at these sizes, and far quicker on a GPU than dividing integers. */
    const uint32_t x = (uint32_t)(((float)column + 0.5f) / (float)width);
    const uint32_t y = (uint32_t)(((float)row + 0.5f) / (float)height);
    return cdf_table_share(map_facing_table(lights, light, normal), MAP_BLOCK_COLUMNS,
                           MAP_BLOCK_ROWS, x, y) *
           cdf_table_share(map_block_table(lights, light, x, y), width, height, column - x * width,
                           row - y * height);
}
