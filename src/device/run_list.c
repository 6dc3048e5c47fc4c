#include "device/run_list.h"

#include "base/memory.h"

enum {
    /* All that one tile can have. Views then ask for equal buffers, which the pool reuses. */
    USUAL_SILHOUETTE_RUNS = SILHOUETTE_CELLS * SILHOUETTE_CELLS / 2
};

/* With no `runs` it only counts. */
typedef struct RunWriter {
    TraceRun *runs;
    size_t count;
    uint32_t samples;
} RunWriter;

static void add_run(RunWriter *writer, TraceWork work) {
    if (rect_pixels(work.area) == 0 || work.sample_count == 0) {
        return;
    }
    if (writer->runs) {
        writer->runs[writer->count] = (TraceRun){work, writer->samples};
    }
    writer->count++;
    writer->samples += (uint32_t)rect_pixels(work.area) * work.sample_count;
}

/* Copies what was written, from `first` on, to the device. */
static bool put_to_use(RunList *list, const void *first, size_t run_count, Error *error) {
    char *to = (char *)list->memory.bytes + ((const char *)first - (char *)list->cells);
    list->is_in_use = true;
    return list->device->operations->copy(
        list->device, to, first, (char *)(list->runs + run_count) - (const char *)first, error);
}

void run_list_destroy(RunList *list) {
    if (list->device) {
        device_give_back(list->device, &list->memory);
        device_give_back(list->device, &list->host_memory);
        free(list->tile_starts);
        *list = (RunList){0};
    }
}

static void add_cells(RunWriter *writer, const FilmCell *cells, Rect film_area, Rect tile) {
    const Rect grid = film_cell_grid(tile), film_grid = film_cell_grid(film_area);
    for (int row = grid.y; row < grid.y + grid.height; row++) {
        const FilmCell *cell =
            &cells[(size_t)(row - film_grid.y) * film_grid.width + (grid.x - film_grid.x)];
        for (int column = grid.x; column < grid.x + grid.width; column++, cell++) {
            add_run(writer, (TraceWork){film_cell_pixels(tile, column, row), cell->first_sample,
                                        cell->sample_count});
        }
    }
}

bool run_list_fill_cells(RunList *list, const TileGrid *tiles, const SamplePlan *plan,
                         uint32_t first_sample, uint32_t sample_count, uint32_t develop_spp,
                         Error *error) {
    sample_plan_fill_cells(plan, first_sample, sample_count,
                           MAX(develop_spp, first_sample + sample_count), list->cells);
    RunWriter writer = {.runs = list->runs};
    for (int tile = 0; tile < tile_grid_count(tiles); tile++) {
        add_cells(&writer, list->cells, plan->area, tile_grid_rect(tiles, tile));
        list->tile_starts[tile + 1] = writer.count;
    }
    return put_to_use(list, list->cells, writer.count, error);
}

/* A run for each stretch of a row of cells that is within both the silhouette and `whole`. */
static void add_stretches(RunWriter *writer, const Silhouette *silhouette, TraceWork whole) {
    const Rect bounds = silhouette->bounds, area = rect_intersect(whole.area, bounds);
    const int side = silhouette_cell_side(silhouette);
    for (int row = MAX(area.y - bounds.y, 0) / side; bounds.y + row * side < area.y + area.height;
         row++) {
        for (int first = 0, end = 0; first < SILHOUETTE_CELLS; first = ++end) {
            while (end < SILHOUETTE_CELLS && !(silhouette->gaps[row] >> end & 1)) {
                end++;
            }
            const Rect stretch = {bounds.x + first * side, bounds.y + row * side,
                                  (end - first) * side, side};
            add_run(writer, (TraceWork){rect_intersect(stretch, area), whole.first_sample,
                                        whole.sample_count});
        }
    }
}

bool run_list_fill_silhouette(RunList *list, const TileGrid *tiles, const Silhouette *silhouette,
                              uint32_t first_sample, uint32_t sample_count, Error *error) {
    RunWriter writer = {.runs = list->runs};
    for (int tile = 0; tile < tile_grid_count(tiles); tile++) {
        add_stretches(&writer, silhouette,
                      (TraceWork){tile_grid_rect(tiles, tile), first_sample, sample_count});
        list->tile_starts[tile + 1] = writer.count;
    }
    return put_to_use(list, list->runs, writer.count, error);
}

static size_t most_runs(const TileGrid *tiles, const Silhouette *silhouette, bool has_cells) {
    RunWriter stretches = {0};
    size_t cells = 0;
    for (int tile = 0; tile < tile_grid_count(tiles); tile++) {
        const Rect area = tile_grid_rect(tiles, tile);
        if (silhouette) {
            add_stretches(&stretches, silhouette, (TraceWork){area, 0, 1});
        }
        cells += has_cells ? rect_pixels(film_cell_grid(area)) : 0;
    }
    return roundup(MAX(MAX(stretches.count, cells), 1), USUAL_SILHOUETTE_RUNS);
}

bool run_list_create(RunList *list, Device *device, const TileGrid *tiles,
                     const Silhouette *silhouette, Rect film_area, Error *error) {
    const size_t cell_count = rect_pixels(film_cell_grid(film_area));
    const size_t bytes = cell_count * sizeof(FilmCell) +
                         most_runs(tiles, silhouette, cell_count > 0) * sizeof(TraceRun);
    *list = (RunList){
        .device = device,
        .tile_starts = memory_zeroed(tile_grid_count(tiles) + 1, sizeof *list->tile_starts, error),
    };
    if (!list->tile_starts ||
        !device_take(device, MEMORY_PINNED, bytes, "the frame", &list->host_memory, error) ||
        !device_take(device, MEMORY_DEVICE, bytes, "the frame", &list->memory, error)) {
        return false;
    }
    list->cells = list->host_memory.bytes;
    list->runs = (void *)(list->cells + cell_count);
    list->device_runs = (const void *)((FilmCell *)list->memory.bytes + cell_count);
    return true;
}
