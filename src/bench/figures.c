#include "bench/figures.h"

#include "device/tile_grid.h"

const FigureFormat figure_formats[FIGURE_COUNT] = {
    {"tiles", "", "tiles", "How many the frame was cut into.", 1, 0},
    {"frame_seconds", "frame", "ms", "The median time from the first launch to the last copy.", 1e3,
     2},
    {"spread_seconds", "spread", "ms", "A robust standard deviation of the runs.", 1e3, 2},
    {"baseline_seconds", "before", "ms", "The baseline's median.", 1e3, 2},
    {"samples_per_second", "samples", "M/s", "Samples traced, over the frame time.", 1e-6, 2},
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
};

double spans_busy_seconds(const FrameResult *frame, Stage first, Stage last) {
    double busy = 0;
    double covered_until = 0;
    for (const Span *span = frame->spans; span < frame->spans + frame->span_count; span++) {
        if (span->stage >= first && span->stage <= last && span->end > covered_until) {
            busy += span->end - fmax(span->start, covered_until);
            covered_until = span->end;
        }
    }
    return busy;
}

double spans_mean_in_flight(const FrameResult *frame) {
    double total = 0;
    for (const Span *span = frame->spans; span < frame->spans + frame->span_count; span++) {
        total += span->stage == STAGE_COPY ? 0 : span->end - span->start;
    }
    return total / spans_busy_seconds(frame, STAGE_TRACE, STAGE_DEVELOP);
}

static double stage_seconds(const FrameResult *frame, Stage stage) {
    const double seconds = spans_busy_seconds(frame, stage, stage);
    return seconds > 0 ? seconds : NAN;
}

static double hidden_seconds(const Configuration *configuration) {
    const Configuration *twin = configuration->without_overlap;
    return twin && configuration_was_timed(twin)
               ? configuration_seconds(twin) - configuration_seconds(configuration)
               : NAN;
}

static double launch_figure(const LaunchFigures *launch, Figure figure) {
    if (launch->launches == 0) {
        return NAN;
    }
    if (figure == FIGURE_BLOCKS) {
        return (double)launch->launched_blocks / (double)launch->launches;
    }
    return figure == FIGURE_OCCUPANCY ? launch->occupancy : launch->resident_blocks;
}

double figure_value(const Bench *bench, const Configuration *configuration, Figure figure) {
    if (!configuration_was_timed(configuration)) {
        return NAN;
    }
    const FrameJob *job = &bench->render->job;
    const FrameResult *frame = &configuration->frame;
    const double seconds = configuration_seconds(configuration);
    switch (figure) {
    case FIGURE_TILES:
        return frame->tiles;
    case FIGURE_FRAME:
        return seconds;
    case FIGURE_SPREAD:
        return configuration->timing.runs > 1 ? timing_spread(&configuration->timing) : NAN;
    case FIGURE_BASELINE:
        return configuration->baseline.runs > 0 ? timing_median(&configuration->baseline) : NAN;
    case FIGURE_SAMPLE_RATE:
        return (double)rect_pixels(frame_job_film_area(job)) * job->spp / seconds;
    case FIGURE_RAY_RATE:
        return (double)frame->rays / seconds;
    case FIGURE_TRACE:
        return stage_seconds(frame, STAGE_TRACE);
    case FIGURE_FILTER:
        return stage_seconds(frame, STAGE_FILTER);
    case FIGURE_HIDDEN:
        return hidden_seconds(configuration);
    case FIGURE_COPY:
        return stage_seconds(frame, STAGE_COPY);
    case FIGURE_MEMORY:
        return (double)frame->peak_device_bytes;
    case FIGURE_IN_FLIGHT:
        return spans_mean_in_flight(frame);
    default:
        return launch_figure(&frame->launch, figure);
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
    return timing_is_slower(&configuration->timing, &bench->best->timing) ? "slower" : "tie";
}
