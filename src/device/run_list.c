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

static bool create(RunList *list, Device *device, const TileGrid *tiles, size_t cell_count,
                   size_t run_count, Error *error) {
    const size_t bytes = cell_count * sizeof(FilmCell) + run_count * sizeof(TraceRun);
    *list = (RunList){
        .device = device,
        .cells = memory_aligned(bytes, 1, error),
        .tile_starts = memory_zeroed(tile_grid_count(tiles) + 1, sizeof *list->tile_starts, error),
    };
    if (!list->cells || !list->tile_starts ||
        !device_take(device, MEMORY_DEVICE, bytes, "the frame", &list->memory, error)) {
        return false;
    }
    list->runs = (void *)(list->cells + cell_count);
    list->device_runs = (const void *)((FilmCell *)list->memory.bytes + cell_count);
    return true;
}

static bool put_to_use(RunList *list, size_t run_count, Error *error) {
    const size_t bytes = (char *)(list->runs + run_count) - (char *)list->cells;
    list->is_in_use = true;
    return list->device->operations->copy(list->device, list->memory.bytes, list->cells, bytes,
                                          error);
}

void run_list_destroy(RunList *list) {
    if (list->device) {
        device_give_back(list->device, &list->memory);
        free(list->cells);
        free(list->tile_starts);
        *list = (RunList){0};
    }
}

static TileGrid cells_of_tile(const TileGrid *tiles, int tile) {
    const Rect area = tile_grid_rect(tiles, tile);
    const Rect cells = film_cell_grid(area);
    return (TileGrid){area,         FILM_CELL_SIDE,           FILM_CELL_SIDE,          cells.width,
                      cells.height, cells.x * FILM_CELL_SIDE, cells.y * FILM_CELL_SIDE};
}

bool run_list_create_for_cells(RunList *list, Device *device, const TileGrid *tiles, Rect film_area,
                               Error *error) {
    size_t runs = 0;
    for (int tile = 0; tile < tile_grid_count(tiles); tile++) {
        const TileGrid cells = cells_of_tile(tiles, tile);
        runs += tile_grid_count(&cells);
    }
    return create(list, device, tiles, rect_pixels(film_cell_grid(film_area)), runs, error);
}

bool run_list_fill_cells(RunList *list, const TileGrid *tiles, const SamplePlan *plan,
                         uint32_t first_sample, uint32_t sample_count, uint32_t develop_spp,
                         Error *error) {
    const uint32_t end = first_sample + sample_count;
    for (size_t cell = 0; cell < rect_pixels(film_cell_grid(plan->area)); cell++) {
        list->cells[cell] =
            (FilmCell){sample_plan_spp(plan, cell, end) - sample_plan_spp(plan, cell, first_sample),
                       sample_plan_spp(plan, cell, MAX(develop_spp, end))};
    }
    RunWriter writer = {.runs = list->runs};
    for (int tile = 0; tile < tile_grid_count(tiles); tile++) {
        const TileGrid cells = cells_of_tile(tiles, tile);
        for (int i = 0; i < tile_grid_count(&cells); i++) {
            const Rect area = tile_grid_rect(&cells, i);
            const size_t cell = film_cell_index(plan->area, area.x, area.y);
            add_run(&writer, (TraceWork){area, sample_plan_spp(plan, cell, first_sample),
                                         list->cells[cell].added});
        }
        list->tile_starts[tile + 1] = writer.count;
    }
    return put_to_use(list, writer.count, error);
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

bool run_list_create_for_silhouette(RunList *list, Device *device, const TileGrid *tiles,
                                    const Silhouette *silhouette, Error *error) {
    RunWriter counter = {0};
    for (int tile = 0; tile < tile_grid_count(tiles); tile++) {
        add_stretches(&counter, silhouette, (TraceWork){tile_grid_rect(tiles, tile), 0, 1});
    }
    return create(list, device, tiles, 0, roundup(MAX(counter.count, 1), USUAL_SILHOUETTE_RUNS),
                  error);
}

bool run_list_fill_silhouette(RunList *list, const TileGrid *tiles, const Silhouette *silhouette,
                              uint32_t first_sample, uint32_t sample_count, Error *error) {
    RunWriter writer = {.runs = list->runs};
    for (int tile = 0; tile < tile_grid_count(tiles); tile++) {
        add_stretches(&writer, silhouette,
                      (TraceWork){tile_grid_rect(tiles, tile), first_sample, sample_count});
        list->tile_starts[tile + 1] = writer.count;
    }
    return put_to_use(list, writer.count, error);
}
