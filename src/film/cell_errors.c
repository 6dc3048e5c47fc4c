/* The card waits for this, so its loops are kept plain enough to run as vectors. */
#include "film/cell_errors.h"

#include <assert.h>

#include "base/memory.h"
#include "math/scalar.h"

/* Writes the means of one row of the map's cells, and returns the sum of its pixels. `columns` has
 * room for the row's cells, whole, and holds zeros beyond the map. */
static double mean_row_of_cells(const ErrorMap *errors, int row, float *columns, float *means) {
    const Rect area = errors->area, grid = film_cell_grid(area);
    const int height = film_cell_overlap(row, area.y, area.height);
    const float *values =
        &errors->values[(size_t)MAX(row * FILM_CELL_SIDE - area.y, 0) * area.width];
    float *within = &columns[area.x % FILM_CELL_SIDE];
    memcpy(within, values, area.width * sizeof *within);
    for (int y = 1; y < height; y++) {
#pragma omp simd
        for (int x = 0; x < area.width; x++) {
            within[x] += values[y * area.width + x];
        }
    }
    double total = 0;
    static_assert(FILM_CELL_SIDE == 4, "a cell's columns are spelled out");
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < grid.width; i++) {
        const size_t first = (size_t)i * FILM_CELL_SIDE;
        const float sum =
            columns[first] + columns[first + 1] + columns[first + 2] + columns[first + 3];
        means[i] = sum / (float)(height * film_cell_overlap(grid.x + i, area.x, area.width));
        total += sum;
    }
    return total;
}

bool cell_errors_create(Rect film_area, const ErrorMap *errors, CellErrors *cells, Error *error) {
    const Rect grid = film_cell_grid(film_area), known = film_cell_grid(errors->area);
    const size_t column_count = (size_t)known.width * FILM_CELL_SIDE;
    float *means = memory_aligned(rect_pixels(grid) + column_count, sizeof *means, error);
    *cells = (CellErrors){means, errors->area, errors->is_filtered, 0};
    if (!means) {
        return false;
    }
    float *columns = memset(means + rect_pixels(grid), 0, column_count * sizeof *columns);
    const int left = known.x - grid.x, right = left + known.width;
    double total = 0;
    for (int row = grid.y; row < grid.y + grid.height; row++, means += grid.width) {
        const int known_row = clamp_int(row, known.y, known.y + known.height - 1);
        const double sum = mean_row_of_cells(errors, known_row, columns, &means[left]);
        total += row == known_row ? sum : 0;
        for (int i = 0; i < left; i++) {
            means[i] = means[left];
        }
        for (int i = right; i < grid.width; i++) {
            means[i] = means[right - 1];
        }
    }
    cells->mean = total / (double)rect_pixels(errors->area);
    return true;
}
