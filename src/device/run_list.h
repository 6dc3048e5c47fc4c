/* The work of a pass that does not sample whole tiles alike, as runs of samples in rectangles: the
 * cells of an adaptive frame, or the rows of a silhouette. */
#pragma once

#include "device/device.h"
#include "device/tile_grid.h"
#include "film/sample_plan.h"
#include "kernel/film/silhouette.h"
#include "kernel/trace_work.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    RUN_MOST_SAMPLES = 1 << 30
};

typedef struct RunList {
    Device *device;
    bool is_in_use;      /* Filling it sets this. */
    FilmCell *cells;     /* Of an adaptive film. The runs follow, and all is copied to `memory`. */
    TraceRun *runs;      /* Tile by tile. */
    size_t *tile_starts; /* Among the runs, with one more for their end. */
    Buffer host_memory, memory;
    const TraceRun *device_runs;
} RunList;

/* With room for the rows of `silhouette`, which may be NULL, and for the cells of `film_area`,
 * which may be empty. Destroy a list even if this fails. */
bool run_list_create(RunList *list, Device *device, const TileGrid *tiles,
                     const Silhouette *silhouette, Rect film_area, Error *error);
void run_list_destroy(RunList *list);

/* Samples are means over the frame. Cells that gain nothing get no run. */
bool run_list_fill_cells(RunList *list, const TileGrid *tiles, const SamplePlan *plan,
                         uint32_t first_sample, uint32_t sample_count, uint32_t develop_spp,
                         Error *error);

/* With the tiles and silhouette that it was created for. */
bool run_list_fill_silhouette(RunList *list, const TileGrid *tiles, const Silhouette *silhouette,
                              uint32_t first_sample, uint32_t sample_count, Error *error);

#ifdef __cplusplus
}
#endif
