#include "device/schedule.h"

#include <sys/param.h>

enum {
    CPU_TILE = 32,
    CPU_TILES_PER_THREAD = 32, /* Then the wait for the last tile is a few per cent. */
    GPU_STREAMS = 4,
    GPU_FINISH_STREAMS = 2,            /* Four were slower. */
    GPU_LARGEST_TILE_PIXELS = 1 << 22, /* Beyond this, copying out is worth overlapping. */
    GPU_EFFICIENT_LOADS_PER_TILE = 4,
    GPU_SMALLEST_PATCH = 256, /* Without a filter. Smaller ones would only add launches. */
    /* A few tenths of a second on most scenes: signals and display watchdogs are not kept long. */
    MOST_SAMPLES_PER_THREAD = 4096,
    /* A thread carries several paths at once, so more threads than this leaves would sit idle. */
    FEWEST_SAMPLES_PER_THREAD = 4,
    /* Launches ask for more blocks than fit between them, so that a dear tile takes over the room
     * that a cheap one leaves. */
    OVERSUBSCRIPTION = 2,
    /* While frames follow one another, one block in this many is left to their filters. */
    FILTER_ROOM_DIVISOR = 12,
};

bool schedule_block(BlockNeeds needs, BlockLimits limits, int asked, BlockShape *shape,
                    Error *error) {
    const int largest =
        MIN(limits.threads, (int)(limits.shared_bytes / needs.least_shared_per_thread)) /
        SCHEDULE_WARP * SCHEDULE_WARP;
    shape->threads = asked ? asked : MIN(needs.best_threads, largest);
    const size_t best =
        MIN(shape->threads * needs.shared_per_thread, MIN(limits.shared_bytes, needs.ample_shared));
    shape->shared_bytes = MAX(best, shape->threads * needs.least_shared_per_thread);
    return shape->threads <= largest ||
           error_in_field(error, "block",
                          "a block of %d threads does not fit this scene's kernel on this GPU; "
                          "use %d or less",
                          asked, largest);
}

TesseraSchedule schedule_for_cpu(const FrameJob *job, TesseraSchedule asked, int cores) {
    const Rect area = frame_job_film_area(job);
    return (TesseraSchedule){
        .size = sizeof asked,
        .tile_width = MIN(asked.tile_width ? asked.tile_width : CPU_TILE, area.width),
        .tile_height = MIN(asked.tile_height ? asked.tile_height : CPU_TILE, area.height),
        .threads = asked.threads ? MIN(asked.threads, cores) : cores,
        .no_overlap = asked.no_overlap,
    };
}

/* Every launch ends in a drain, so tiles are as few as overlap allows: bands of the full width. */
static int gpu_band_height(const FrameJob *job, const GpuCapacity *gpu) {
    const Rect area = frame_job_traced_area(job);
    uint64_t bands = howmany(rect_pixels(area), GPU_LARGEST_TILE_PIXELS);
    if (job->denoise) {
        const uint64_t band_samples = (uint64_t)gpu->blocks * gpu->block * gpu->efficient_samples *
                                      GPU_EFFICIENT_LOADS_PER_TILE;
        const uint64_t patch_rows = howmany(area.height, SCHEDULE_GPU_PATCH);
        const uint64_t affordable = rect_pixels(area) * job->spp / band_samples;
        bands = MAX(bands, MIN(affordable, patch_rows));
    }
    return bands > 1 ? howmany(area.height, (int)bands) : frame_job_film_area(job).height;
}

TesseraSchedule schedule_for_gpu(const FrameJob *job, TesseraSchedule asked,
                                 const GpuCapacity *gpu) {
    const Rect area = frame_job_film_area(job);
    TesseraSchedule schedule = asked;
    schedule.size = sizeof schedule;
    schedule.tile_width = asked.tile_width ? MIN(asked.tile_width, area.width) : area.width;
    schedule.tile_height =
        asked.tile_height ? MIN(asked.tile_height, area.height) : gpu_band_height(job, gpu);
    schedule.streams = schedule_trace_streams(&asked);
    schedule.block = gpu->block;
    schedule.threads = asked.launch == TESSERA_LAUNCH_THREADS ? schedule.streams : 1;
    return schedule;
}

static TilePlan plan_with_patches(const FrameJob *job, const TesseraSchedule *schedule,
                                  TileGrid tiles, int side, int smallest_patch) {
    TilePlan plan = {.tiles = tiles, .overlap = !schedule->no_overlap};
    if (job->denoise) {
        plan.halo = DENOISE_HALO;
        const Rect filtered = rect_intersect(job->silhouette.bounds, job->crop);
        const Rect corner = filtered.width > 0 ? filtered : job->crop; /* The fewest windows. */
        plan.patches = tile_grid_through(job->crop, side, side, corner.x, corner.y);
    } else {
        plan.patches = tile_grid_make(job->crop, roundup(smallest_patch, tiles.tile_width),
                                      roundup(smallest_patch, tiles.tile_height));
    }
    return plan;
}

TilePlan schedule_cpu_plan(const FrameJob *job, const TesseraSchedule *schedule) {
    const Rect area = frame_job_traced_area(job);
    const size_t wanted = schedule->threads > 1 ? CPU_TILES_PER_THREAD * schedule->threads : 1;
    TileGrid tiles = tile_grid_make(area, schedule->tile_width, schedule->tile_height);
    while ((size_t)tile_grid_count(&tiles) < MIN(wanted, rect_pixels(area))) {
        const bool wide = tiles.tile_width > tiles.tile_height;
        tiles = tile_grid_make(area, howmany(tiles.tile_width, wide ? 2 : 1),
                               howmany(tiles.tile_height, wide ? 1 : 2));
    }
    return plan_with_patches(job, schedule, tiles, SCHEDULE_CPU_PATCH, CPU_TILE);
}

TilePlan schedule_gpu_plan(const FrameJob *job, const TesseraSchedule *schedule) {
    const TileGrid tiles =
        tile_grid_make(frame_job_traced_area(job), schedule->tile_width, schedule->tile_height);
    return plan_with_patches(job, schedule, tiles, SCHEDULE_GPU_PATCH, GPU_SMALLEST_PATCH);
}

int schedule_trace_streams(const TesseraSchedule *asked) {
    return asked->streams ? asked->streams : GPU_STREAMS;
}

int schedule_finish_streams(const TesseraSchedule *asked) {
    const int streams = schedule_trace_streams(asked);
    return asked->launch == TESSERA_LAUNCH_THREADS ? streams : MIN(streams, GPU_FINISH_STREAMS);
}

uint64_t schedule_launch_limit(const GpuCapacity *gpu) {
    const uint64_t threads = (uint64_t)gpu->blocks * gpu->block;
    return MIN(threads * MOST_SAMPLES_PER_THREAD, gpu->max_launch_samples);
}

uint32_t schedule_launch_samples(const GpuCapacity *gpu, size_t pixels, uint32_t remaining) {
    const uint64_t limit = schedule_launch_limit(gpu);
    const uint64_t launches = howmany(remaining, MAX(limit / pixels, 1));
    return (uint32_t)howmany(remaining, launches);
}

int schedule_grid(const GpuCapacity *gpu, uint64_t samples, int sharers) {
    const uint64_t efficient = samples / ((uint64_t)gpu->block * gpu->efficient_samples);
    const uint64_t share = howmany(gpu->blocks * OVERSUBSCRIPTION, sharers);
    const uint64_t useful = howmany(samples, (uint64_t)gpu->block * FEWEST_SAMPLES_PER_THREAD);
    const uint64_t most = MIN(useful, (uint64_t)gpu->blocks);
    const uint64_t wanted = MAX(efficient, share);
    return (int)MIN(wanted, most);
}

int schedule_frame_share(const GpuCapacity *gpu, int frames, int streams, bool denoise) {
    if (frames <= 1) {
        return gpu->blocks;
    }
    const int filter_room = denoise ? gpu->blocks / FILTER_ROOM_DIVISOR : 0;
    return MAX((gpu->blocks - filter_room) / MIN(frames, streams), 1);
}
