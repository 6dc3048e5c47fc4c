#include "bench/figures.h"

#include <math.h>

const FigureFormat figure_formats[FIGURE_COUNT] = {
    {"tiles", "", "tiles", "How many the frame was cut into.", 1, 0},
    {"frame_seconds", "frame", "ms",
     "The median time from the first launch to the last copy; for many frames, from reading the "
     "first scene to writing the last picture.",
     1e3, 2},
    {"spread_seconds", "spread", "ms", "A robust standard deviation of the runs.", 1e3, 2},
    {"baseline_seconds", "before", "ms", "The baseline's median.", 1e3, 2},
    {"samples_per_second", "samples", "M/s", "Samples of the picture, over the frame time.", 1e-6,
     2},
    {"rays_per_second", "rays", "M/s", "Rays traced, over the frame time.", 1e-6, 2},
    {"trace_seconds", "trace", "ms", "How long at least one tile was being traced.", 1e3, 1},
    {"filter_seconds", "filter", "ms", "How long at least one patch was being filtered.", 1e3, 1},
    {"hidden_seconds", "hidden", "ms", "The frame time with overlap off, less this one.", 1e3, 1},
    {"copy_seconds", "copy", "ms", "How long at least one patch was being copied out.", 1e3, 1},
    {"device_bytes", "memory", "MiB", "Scene, film, scratch and filters.", 1.0 / (1 << 20), 0},
    {"occupancy", "occup.", "%", "The share of warp slots that the trace kernel can fill.", 100, 0},
    {"blocks_launched", "blocks", "each", "The mean grid of a trace launch.", 1, 0},
    {"blocks_that_fit", "blocks", "fit", "Trace blocks that the card holds at once.", 1, 0},
    {"kernels_in_flight", "in", "flight",
     "The mean number of streams with a kernel running or due to, or of busy CPU threads.", 1, 1},
    {"frames_per_second", "frames", "/s", "Frames, over the time of the whole job.", 1, 1},
    {"device_busy", "busy", "%", "The share of the job with a kernel running.", 100, 0},
    {"load_seconds", "load", "ms", "Reading scenes, summed over threads.", 1e3, 0},
    {"compile_seconds", "compile", "ms", "Building BVHs and light tables, summed over threads.",
     1e3, 0},
    {"prepare_seconds", "prepare", "ms",
     "Making views, metering light and copying scenes to the device, summed over threads.", 1e3, 0},
    {"write_seconds", "write", "ms", "Encoding and writing pictures, summed over threads.", 1e3, 0},
};

Figure bench_figure_count(const Bench *bench) {
    return job_has_many_frames(&bench->job) ? FIGURE_COUNT : FRAME_FIGURE_COUNT;
}

/* A median of its own, which cannot pass that of the runs that hold it. */
static double stage_seconds(const Configuration *configuration, TesseraStage stage) {
    const double seconds = timing_median(&configuration->stage_timings[stage]);
    return seconds > 0 ? seconds : NAN;
}

static double hidden_seconds(const Configuration *configuration) {
    const Configuration *twin = configuration->without_overlap;
    return twin && configuration_was_timed(twin)
               ? configuration_seconds(twin) - configuration_seconds(configuration)
               : NAN;
}

static double launch_figure(const Run *run, Figure figure) {
    if (run->launches == 0) {
        return NAN;
    }
    if (figure == FIGURE_BLOCKS) {
        return (double)run->launched_blocks / (double)run->launches;
    }
    return figure == FIGURE_OCCUPANCY ? run->occupancy : run->resident_blocks;
}

double figure_value(const Bench *bench, const Configuration *configuration, Figure figure) {
    if (!configuration_was_timed(configuration) || figure >= bench_figure_count(bench)) {
        return NAN;
    }
    const Run *run = &configuration->run;
    const double seconds = configuration_seconds(configuration);
    switch (figure) {
    case FIGURE_TILES:
        return run->tiles;
    case FIGURE_FRAME:
        return seconds;
    case FIGURE_SPREAD:
        return configuration->timing.runs > 1 ? timing_spread(&configuration->timing) : NAN;
    case FIGURE_BASELINE:
        return configuration->baseline.runs > 0 ? timing_median(&configuration->baseline) : NAN;
    case FIGURE_SAMPLE_RATE:
        return (double)run->samples / seconds;
    case FIGURE_RAY_RATE:
        return (double)run->rays / seconds;
    case FIGURE_TRACE:
        return stage_seconds(configuration, TESSERA_STAGE_TRACE);
    case FIGURE_FILTER:
        return stage_seconds(configuration, TESSERA_STAGE_FILTER);
    case FIGURE_HIDDEN:
        return hidden_seconds(configuration);
    case FIGURE_COPY:
        return stage_seconds(configuration, TESSERA_STAGE_COPY);
    case FIGURE_MEMORY:
        return (double)run->peak_device_bytes;
    case FIGURE_IN_FLIGHT:
        return run_mean_in_flight(run);
    case FIGURE_FRAME_RATE:
        return (double)run->frames / seconds;
    case FIGURE_BUSY:
        return run_busy_seconds(run, TESSERA_STAGE_TRACE, TESSERA_STAGE_DEVELOP) / run->seconds;
    default:
        return figure >= FIGURE_LOAD ? run->host_seconds[figure - FIGURE_LOAD]
                                     : launch_figure(run, figure);
    }
}

const char *configuration_verdict(const Bench *bench, const Configuration *configuration) {
    if (!configuration_was_timed(configuration)) {
        return "skipped";
    }
    if (configuration->image_hash != bench->best->image_hash) {
        return "mismatch";
    }
    if (configuration == bench->best) {
        return "best";
    }
    return configuration_is_slower(configuration, bench->best) ? "slower" : "tie";
}
