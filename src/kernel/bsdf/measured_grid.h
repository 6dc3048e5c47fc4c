/* The tables of a measured material: bilinear functions on the unit square, most of which have a
 * slice for each direction that the sample was seen from. Some are densities that can be sampled.
 */
#pragma once

#include "kernel/checked.h"
#include "math/vec.h"

/* Offsets are in floats, from the start of the MeasuredTable. */
typedef struct MeasuredGrid {
    alignas(16) uint32_t offset;
    uint32_t slice_floats;
    uint32_t columns, rows; /* Of nodes: at least 2 each. */
} MeasuredGrid;

/* A slice of a density is three planes. Integrals are in units of cells, and the whole is 1. */
typedef enum DensityPlane {
    DENSITY_VALUES,
    DENSITY_ALONG_ROWS, /* From the start of a node's row to the node. */
    DENSITY_OVER_ROWS,  /* Of all that lies before each row. It has one number for each. */
} DensityPlane;

/* A place among the slices. A step is 0 where there is no next slice. */
typedef struct SliceBlend {
    uint32_t first;
    uint16_t polar_step, azimuth_step;
    float polar, azimuth;
} SliceBlend;

/* The slice of a grid that a blend makes. */
typedef struct GridSlice {
    const float *floats;
    uint32_t float_count;
    MeasuredGrid grid;
    SliceBlend blend;
} GridSlice;

/* A point of the unit square, as a cell's first node and a place within the cell. */
typedef struct GridCell {
    uint32_t column, row;
    Vec2 within;
} GridCell;

typedef struct UnwarpedPoint {
    Vec2 u;
    float density;
} UnwarpedPoint;

INLINE float slice_stored(const GridSlice *slice, uint32_t number, uint32_t index) {
    const uint32_t at = slice->grid.offset + number * slice->grid.slice_floats + index;
    return LOAD_NUMBER(slice->floats[INDEX_IN(measured table, slice->float_count, at)]);
}

INLINE float slice_between_polars(const GridSlice *slice, uint32_t first, uint32_t index) {
    return lerp_float(slice_stored(slice, first, index),
                      slice_stored(slice, first + slice->blend.polar_step, index),
                      slice->blend.polar);
}

INLINE float slice_number(const GridSlice *slice, uint32_t plane, uint32_t index) {
    const SliceBlend blend = slice->blend;
    index += plane * slice->grid.columns * slice->grid.rows;
    const float near = slice_between_polars(slice, blend.first, index);
    return blend.azimuth_step
               ? lerp_float(near,
                            slice_between_polars(slice, blend.first + blend.azimuth_step, index),
                            blend.azimuth)
               : near;
}

INLINE float slice_node(const GridSlice *slice, uint32_t plane, uint32_t column, uint32_t row) {
    return slice_number(slice, plane, row * slice->grid.columns + column);
}

/* On a column of nodes, level with the cell's point. */
INLINE float slice_across_rows(const GridSlice *slice, uint32_t plane, uint32_t column,
                               GridCell cell) {
    return lerp_float(slice_node(slice, plane, column, cell.row),
                      slice_node(slice, plane, column, cell.row + 1), cell.within.y);
}

INLINE GridCell grid_cell(MeasuredGrid grid, Vec2 point) {
    const float x = saturate_float(point.x) * (float)(grid.columns - 1);
    const float y = saturate_float(point.y) * (float)(grid.rows - 1);
    const int column = clamp_int((int)x, 0, (int)grid.columns - 2);
    const int row = clamp_int((int)y, 0, (int)grid.rows - 2);
    const GridCell cell = {(uint32_t)column, (uint32_t)row, {x - (float)column, y - (float)row}};
    return cell;
}

INLINE float slice_value(const GridSlice *slice, uint32_t plane, GridCell cell) {
    return lerp_float(slice_across_rows(slice, plane, cell.column, cell),
                      slice_across_rows(slice, plane, cell.column + 1, cell), cell.within.x);
}

INLINE float grid_cell_count(MeasuredGrid grid) {
    return (float)((grid.columns - 1) * (grid.rows - 1));
}

/* The integral from 0 to `t` of the line that runs from `start` at 0 to `end` at 1. */
INLINE float ramp_integral(float start, float end, float t) {
    return t * fmaf(0.5f * t, end - start, start);
}

INLINE float ramp_integral_inverse(float start, float end, float integral) {
    const float sum = start + safe_sqrt(fmaf(2.0f * integral, end - start, square(start)));
    return sum >= FLT_MIN ? saturate_float(2.0f * integral / sum) : 0.0f;
}

/* Maps uniform points to those of the density: a row first, then a place along it. */
INLINE Vec2 density_warp(const GridSlice *slice, Vec2 u) {
    const uint32_t last_column = slice->grid.columns - 1, last_row = slice->grid.rows - 1;
    GridCell cell = {0, 0, {0.0f, 0.0f}};
    for (uint32_t end = last_row; end - cell.row > 1;) {
        const uint32_t middle = (cell.row + end) / 2;
        const bool is_past = slice_number(slice, DENSITY_OVER_ROWS, middle) <= u.y;
        cell.row = is_past ? middle : cell.row;
        end = is_past ? end : middle;
    }
    const float low = slice_node(slice, DENSITY_ALONG_ROWS, last_column, cell.row);
    const float high = slice_node(slice, DENSITY_ALONG_ROWS, last_column, cell.row + 1);
    cell.within.y =
        ramp_integral_inverse(low, high, u.y - slice_number(slice, DENSITY_OVER_ROWS, cell.row));

    const float along = u.x * lerp_float(low, high, cell.within.y);
    for (uint32_t end = last_column; end - cell.column > 1;) {
        const uint32_t middle = (cell.column + end) / 2;
        const bool is_past = slice_across_rows(slice, DENSITY_ALONG_ROWS, middle, cell) <= along;
        cell.column = is_past ? middle : cell.column;
        end = is_past ? end : middle;
    }
    cell.within.x = ramp_integral_inverse(
        slice_across_rows(slice, DENSITY_VALUES, cell.column, cell),
        slice_across_rows(slice, DENSITY_VALUES, cell.column + 1, cell),
        along - slice_across_rows(slice, DENSITY_ALONG_ROWS, cell.column, cell));
    return vec2(((float)cell.column + cell.within.x) / (float)last_column,
                ((float)cell.row + cell.within.y) / (float)last_row);
}

/* The inverse of `density_warp`. */
INLINE UnwarpedPoint density_unwarp(const GridSlice *slice, Vec2 point) {
    const GridCell cell = grid_cell(slice->grid, point);
    const uint32_t last_column = slice->grid.columns - 1;
    const float left = slice_across_rows(slice, DENSITY_VALUES, cell.column, cell);
    const float right = slice_across_rows(slice, DENSITY_VALUES, cell.column + 1, cell);
    const float along = slice_across_rows(slice, DENSITY_ALONG_ROWS, cell.column, cell) +
                        ramp_integral(left, right, cell.within.x);
    const float low = slice_node(slice, DENSITY_ALONG_ROWS, last_column, cell.row);
    const float high = slice_node(slice, DENSITY_ALONG_ROWS, last_column, cell.row + 1);
    const UnwarpedPoint unwarped = {
        {along / max_float(lerp_float(low, high, cell.within.y), FLT_MIN),
         slice_number(slice, DENSITY_OVER_ROWS, cell.row) +
             ramp_integral(low, high, cell.within.y)},
        max_float(lerp_float(left, right, cell.within.x), 0.0f) * grid_cell_count(slice->grid)};
    return unwarped;
}
