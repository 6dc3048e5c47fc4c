#include "device/tile_grid.h"

#include <sys/param.h>

TileGrid tile_grid_make(Rect area, int tile_width, int tile_height) {
    const int width = MIN(tile_width, area.width);
    const int height = MIN(tile_height, area.height);
    return (TileGrid){area, width, height, howmany(area.width, width),
                      howmany(area.height, height)};
}

int tile_grid_count(const TileGrid *grid) {
    return grid->columns * grid->rows;
}

Rect tile_grid_rect(const TileGrid *grid, int tile) {
    const Rect whole = {grid->area.x + tile % grid->columns * grid->tile_width,
                        grid->area.y + tile / grid->columns * grid->tile_height, grid->tile_width,
                        grid->tile_height};
    return rect_intersect(whole, grid->area);
}

TileRange tile_grid_touching(const TileGrid *grid, Rect rect) {
    const Rect shared = rect_intersect(rect, grid->area);
    if (shared.width == 0) {
        return (TileRange){0};
    }
    const int x = shared.x - grid->area.x;
    const int y = shared.y - grid->area.y;
    const int column = x / grid->tile_width;
    const int row = y / grid->tile_height;
    const int columns = howmany(x + shared.width, grid->tile_width) - column;
    const int rows = howmany(y + shared.height, grid->tile_height) - row;
    return (TileRange){row * grid->columns + column, columns * rows, columns, grid->columns};
}

int tile_range_at(TileRange range, int index) {
    return range.first + index / range.columns * range.grid_columns + index % range.columns;
}
