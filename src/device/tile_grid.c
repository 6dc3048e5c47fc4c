#include "device/tile_grid.h"

#include <sys/param.h>

TileGrid tile_grid_through(Rect area, int tile_width, int tile_height, int x, int y) {
    TileGrid grid = {.area = area,
                     .tile_width = MIN(tile_width, area.width),
                     .tile_height = MIN(tile_height, area.height)};
    grid.left = x - roundup(x - area.x, grid.tile_width);
    grid.top = y - roundup(y - area.y, grid.tile_height);
    grid.columns = howmany(area.x + area.width - grid.left, grid.tile_width);
    grid.rows = howmany(area.y + area.height - grid.top, grid.tile_height);
    return grid;
}

TileGrid tile_grid_make(Rect area, int tile_width, int tile_height) {
    return tile_grid_through(area, tile_width, tile_height, area.x, area.y);
}

int tile_grid_count(const TileGrid *grid) {
    return grid->columns * grid->rows;
}

Rect tile_grid_rect(const TileGrid *grid, int tile) {
    const Rect whole = {grid->left + tile % grid->columns * grid->tile_width,
                        grid->top + tile / grid->columns * grid->tile_height, grid->tile_width,
                        grid->tile_height};
    return rect_intersect(whole, grid->area);
}

TileRange tile_grid_touching(const TileGrid *grid, Rect rect) {
    const Rect shared = rect_intersect(rect, grid->area);
    if (shared.width == 0) {
        return (TileRange){0};
    }
    const int x = shared.x - grid->left;
    const int y = shared.y - grid->top;
    const int column = x / grid->tile_width;
    const int row = y / grid->tile_height;
    const int columns = howmany(x + shared.width, grid->tile_width) - column;
    const int rows = howmany(y + shared.height, grid->tile_height) - row;
    return (TileRange){row * grid->columns + column, columns * rows, columns, grid->columns};
}

int tile_range_at(TileRange range, int index) {
    return range.first + index / range.columns * range.grid_columns + index % range.columns;
}
