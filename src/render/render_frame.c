/* A frame as a list of passes. Time limits, signals, checkpoints and clusters only change the list:
 * sums of integers make the film the same however its samples were cut up. */
#include "render/render.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "client/progress.h"
#include "client/stop_signal.h"
#include "pipeline/pass_planner.h"
#include "render/film_ledger.h"

#define PASS_SECONDS 0.5

/* Samples that take about a second in a heavy scene, for each multiprocessor or thread. */
#define SHORT_SAMPLES_CUDA 8e6
#define SHORT_SAMPLES_CPU 2e5

enum {
    MAX_TIMELINE_SPANS = 1 << 20
};

typedef struct FrameRun {
    Render *render;
    FilmLedger ledger;
    PassPlanner planner;
    Progress progress;
    uint32_t pass_spp;
} FrameRun;

/* What the leader tells every rank to do next. */
typedef struct Step {
    uint32_t spp; /* 0 ends the frame. */
    bool save_first;
} Step;

static PassPlanner planner_make(const Render *render) {
    const RenderOptions *options = &render->options;
    const Rect area = frame_job_film_area(&render->job);
    const double short_samples = render->device.kind == DEVICE_CUDA
                                     ? SHORT_SAMPLES_CUDA * render->device.processors
                                     : SHORT_SAMPLES_CPU * render->frame->schedule.threads;
    const double short_spp = short_samples * render->cluster->size / area.width / area.height;
    const bool is_timed = options->time_limit > 0 || options->checkpoint_interval.given;
    return (PassPlanner){
        .goal_spp = render->job.spp,
        .short_spp = is_timed ? 0 : (uint32_t)fmin(short_spp, FILM_MAX_SPP),
        .step_spp = (uint32_t)render->cluster->size,
        .pass_seconds = options->checkpoint_interval.given
                            ? fmin(PASS_SECONDS, options->checkpoint_interval.value)
                            : PASS_SECONDS,
        .deadline =
            options->time_limit > 0 ? render->seconds.start + options->time_limit : INFINITY,
    };
}

static bool begin(FrameRun *run, Error *error) {
    Render *render = run->render;
    const double start = clock_seconds();
    render->resumed_spp = 0;
    if (!old_ledger_open(&run->ledger, render, error) ||
        !backend_begin_frame(render->backend, &render->job, &render->options.schedule, error) ||
        !old_ledger_upload(&run->ledger, render, error)) {
        return false;
    }
    render->frame = backend_result(render->backend);
    render->spp = render->resumed_spp;
    render->passes = 0;
    render->spans.count = 0;
    render->seconds.allocate = clock_seconds() - start;
    run->planner = planner_make(render);
    run->progress = progress_start("Rendering", render->options.quiet);
    return true;
}

/* A signal to any rank stops them all, but never before the film holds a sample. */
static Step agree_on_step(const FrameRun *run) {
    Render *render = run->render;
    const bool is_signalled =
        cluster_total(render->cluster, stop_signal_received() != 0) > 0 && render->spp > 0;
    const double now = clock_seconds();
    Step step = {
        .spp = is_signalled ? 0 : pass_planner_next(&run->planner, render->spp, now),
        .save_first = now >= run->ledger.next_save,
    };
    cluster_broadcast(render->cluster, &step, sizeof step);
    const StopCause cause = is_signalled ? STOP_SIGNAL : STOP_TIME_LIMIT;
    render->stopped = render->spp < render->job.spp ? cause : STOP_NONE;
    return step;
}

static void show_progress(void *context, double pass_share) {
    FrameRun *run = context;
    const Render *render = run->render;
    const double done = render->spp - render->resumed_spp + pass_share * run->pass_spp;
    const double start = run->progress.start;
    progress_update(&run->progress,
                    fmax(done / (render->job.spp - render->resumed_spp),
                         (clock_seconds() - start) / (run->planner.deadline - start)));
}

static bool keep_spans(Render *render, Error *error) {
    const FrameResult *frame = render->frame;
    if (!render->options.timeline || frame->span_count == 0 ||
        render->spans.count >= MAX_TIMELINE_SPANS) {
        return true;
    }
    if (!array_reserve(&render->spans, render->spans.count + frame->span_count, error)) {
        return false;
    }
    memcpy(render->spans.items + render->spans.count, frame->spans,
           frame->span_count * sizeof *frame->spans);
    render->spans.count += frame->span_count;
    return true;
}

static bool run_pass(FrameRun *run, const Pass *pass, Error *error) {
    Render *render = run->render;
    if (!backend_run_pass(render->backend, pass, error)) {
        return false;
    }
    render->passes++;
    render->seconds.frame = clock_seconds() - run->progress.start;
    return keep_spans(render, error);
}

/* This rank's share of the next `spp` samples. */
static bool trace(FrameRun *run, uint32_t spp, bool develop, Error *error) {
    Render *render = run->render;
    const uint64_t rank = render->cluster->rank, size = render->cluster->size;
    const uint32_t first = (uint32_t)(spp * rank / size), end = (uint32_t)(spp * (rank + 1) / size);
    const Pass pass = {
        .first_sample = render->spp + first,
        .sample_count = end - first,
        .develop_spp = develop ? render->spp + spp : 0,
        .progress = run->progress.enabled ? show_progress : NULL,
        .context = run,
    };
    const double start = clock_seconds();
    run->pass_spp = spp;
    if (pass.sample_count > 0 && !run_pass(run, &pass, error)) {
        return false;
    }
    cluster_wait(render->cluster); /* So that the speed is the slowest rank's. */
    run->planner.last_spp = spp;
    run->planner.last_seconds = clock_seconds() - start;
    render->spp += spp;
    return true;
}

static bool finish(FrameRun *run, bool is_developed, Error *error) {
    Render *render = run->render;
    const Cluster *cluster = render->cluster;
    render->rays = cluster_total(cluster, render->frame->rays);
    render->discarded_samples =
        run->ledger.resumed_discards + cluster_total(cluster, render->frame->discarded_samples);
    if (!old_ledger_update(&run->ledger, render, error)) {
        return false;
    }
    if (is_developed || cluster->rank > 0) {
        return true;
    }
    const Pass develop = {.first_sample = render->spp, .develop_spp = render->spp};
    return (cluster->size == 1 || old_ledger_upload(&run->ledger, render, error)) &&
           run_pass(run, &develop, error);
}

static bool run_passes(FrameRun *run, Error *error) {
    const Render *render = run->render;
    bool is_developed = false;
    for (Step step = agree_on_step(run); step.spp > 0; step = agree_on_step(run)) {
        if (step.save_first && !old_ledger_update(&run->ledger, render, error)) {
            return false;
        }
        is_developed = render->cluster->size == 1 && render->spp + step.spp == render->job.spp;
        if (!trace(run, step.spp, is_developed, error)) {
            return false;
        }
    }
    return finish(run, is_developed, error);
}

bool render_frame(Render *render, Error *error) {
    FrameRun run = {.render = render};
    const bool rendered = begin(&run, error) && run_passes(&run, error);
    progress_clear(&run.progress);
    old_ledger_close(&run.ledger);
    return rendered;
}
