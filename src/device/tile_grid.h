/* A rectangle cut into equal tiles, numbered in rows from the top left. Those on its edges may be
 * smaller. */
#pragma once

#include "math/rect.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TileGrid {
    Rect area;
    int tile_width, tile_height;
    int columns, rows;
    int left, top; /* Of the first tile, before it is cut down to the area. */
} TileGrid;

/* A block of a grid's tiles. */
typedef struct TileRange {
    int first, count;
    int columns, grid_columns;
} TileRange;

/* Tiles larger than `area` are cut down to it. */
TileGrid tile_grid_make(Rect area, int tile_width, int tile_height);

/* With a corner of a tile at (x, y), which is inside `area`. */
TileGrid tile_grid_through(Rect area, int tile_width, int tile_height, int x, int y);

int tile_grid_count(const TileGrid *grid);
Rect tile_grid_rect(const TileGrid *grid, int tile);

/* The tiles that share a pixel with `rect`. */
TileRange tile_grid_touching(const TileGrid *grid, Rect rect);
int tile_range_at(TileRange range, int index);

#ifdef __cplusplus
}
#endif
