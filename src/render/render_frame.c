/* A frame as a list of passes. Time limits, signals, checkpoints and clusters only change the list:
 * sums of integers make the film the same however its samples were cut up. */
#include "render/render.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/output_file.h"
#include "base/progress.h"
#include "render/fingerprint.h"
#include "render/host_film.h"
#include "render/pass_planner.h"
#include "render/stop_signal.h"

#define PASS_SECONDS 0.5
#define LEAST_SAVE_INTERVAL 10.0
#define SAVE_INTERVAL_PER_SAVE_TIME 50.0

/* Samples that take about a second in a heavy scene, for each multiprocessor or thread. */
#define SHORT_SAMPLES_CUDA 8e6
#define SHORT_SAMPLES_CPU 2e5

enum {
    MAX_TIMELINE_SPANS = 1 << 20
};

typedef struct FrameRun {
    Render *render;
    Checkpoint state; /* Its film exists only for a checkpoint or a cluster. */
    PassPlanner planner;
    Progress progress;
    uint32_t pass_spp;
    double next_save;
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

static void schedule_save(FrameRun *run, double last_save_seconds) {
    const OptionalNumber asked = run->render->options.checkpoint_interval;
    const double usual = fmax(LEAST_SAVE_INTERVAL, SAVE_INTERVAL_PER_SAVE_TIME * last_save_seconds);
    run->next_save = clock_seconds() + (asked.given ? asked.value : usual);
}

/* Every rank takes up the leader's checkpoint, or its empty film. */
static bool resume(FrameRun *run, Error *error) {
    Render *render = run->render;
    Checkpoint *state = &run->state;
    const Fingerprint own = fingerprint_of(render);
    *state = (Checkpoint){.fingerprint = own, .depth_scale = render->job.trace.depth_scale};
    if (!host_film_create(frame_job_film_area(&render->job), frame_job_has_guides(&render->job),
                          &state->film, error)) {
        return false;
    }
    if (render->options.checkpoint && render->cluster->rank == 0) {
        if (!checkpoint_read(render->options.checkpoint, state, error)) {
            return false;
        }
        output_file_remove_leftovers(render->options.checkpoint);
    }
    cluster_broadcast(render->cluster, state, offsetof(Checkpoint, discarded_samples));
    render->job.trace.depth_scale = state->depth_scale;
    render->spp = render->resumed_spp = state->spp;
    render->discarded_samples = state->discarded_samples;
    return (state->fingerprint.files == own.files && state->fingerprint.options == own.options) ||
           error_at(error, ((Place){render->loaded.path, 0}),
                    "its files or the options differ from those of rank 0");
}

static bool begin(FrameRun *run, Error *error) {
    Render *render = run->render;
    render->spp = render->resumed_spp = 0;
    render->passes = 0;
    render->discarded_samples = 0;
    render->spans.count = 0;
    const double start = clock_seconds();
    const bool needs_film = render->options.checkpoint || render->cluster->size > 1;
    if ((needs_film && !resume(run, error)) ||
        !backend_begin_frame(render->backend, &render->job, &render->options.schedule, error)) {
        return false;
    }
    render->frame = backend_result(render->backend);
    render->seconds.allocate = clock_seconds() - start;
    run->planner = planner_make(render);
    run->progress = progress_start("Rendering", render->options.quiet);
    schedule_save(run, 0);
    return render->spp == 0 || render->cluster->rank > 0 ||
           backend_write_film(render->backend, &run->state.film, error);
}

static Step agree_on_step(const FrameRun *run) {
    Render *render = run->render;
    int64_t signals = stop_signal_received() != 0;
    cluster_sum(render->cluster, &signals, 1);
    const double now = clock_seconds();
    const bool is_signalled = signals > 0 && render->spp > 0;
    Step step = {
        .spp = is_signalled ? 0 : pass_planner_next(&run->planner, render->spp, now),
        .save_first = render->options.checkpoint && now >= run->next_save,
    };
    cluster_broadcast(render->cluster, &step, sizeof step);
    render->stopped = render->spp >= render->job.spp ? STOP_NONE
                      : is_signalled                 ? STOP_SIGNAL
                                                     : STOP_TIME_LIMIT;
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

static bool run_pass(Render *render, const Pass *pass, Error *error) {
    if (!backend_run_pass(render->backend, pass, error)) {
        return false;
    }
    render->passes++;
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
    if (pass.sample_count > 0 && !run_pass(render, &pass, error)) {
        return false;
    }
    cluster_wait(render->cluster); /* So that the speed is the slowest rank's. */
    run->planner.last_spp = spp;
    run->planner.last_seconds = clock_seconds() - start;
    render->spp += spp;
    return true;
}

/* Brings the sum of every rank's film and counts to the leader's `state`, and saves what is new. */
static bool gather(FrameRun *run, Error *error) {
    Render *render = run->render;
    Checkpoint *state = &run->state;
    const double start = clock_seconds();
    if (!backend_read_film(render->backend, &state->film, error)) {
        return false;
    }
    cluster_sum_film(render->cluster, &state->film);
    int64_t discarded = (int64_t)render->frame->discarded_samples;
    cluster_sum(render->cluster, &discarded, 1);
    state->discarded_samples = render->discarded_samples + (uint64_t)discarded;
    state->spp = render->spp;
    if (render->options.checkpoint && render->cluster->rank == 0 &&
        !checkpoint_write(render->options.checkpoint, state, error)) {
        return false;
    }
    schedule_save(run, clock_seconds() - start);
    return true;
}

static bool finish(FrameRun *run, bool is_developed, Error *error) {
    Render *render = run->render;
    const bool is_gathered = run->state.film.light && render->spp > run->state.spp;
    if (is_gathered && !gather(run, error)) {
        return false;
    }
    int64_t counts[] = {(int64_t)render->frame->rays, (int64_t)render->frame->discarded_samples};
    cluster_sum(render->cluster, counts, COUNT_OF(counts));
    render->rays = (uint64_t)counts[0];
    render->discarded_samples += (uint64_t)counts[1];
    if (is_developed || render->cluster->rank > 0) {
        return true;
    }
    const Pass develop = {.first_sample = render->spp, .develop_spp = render->spp};
    return (render->cluster->size == 1 ||
            backend_write_film(render->backend, &run->state.film, error)) &&
           run_pass(render, &develop, error);
}

static bool run_passes(FrameRun *run, Error *error) {
    const Render *render = run->render;
    bool is_developed = false;
    for (Step step = agree_on_step(run); step.spp > 0; step = agree_on_step(run)) {
        if (step.save_first && render->spp > run->state.spp && !gather(run, error)) {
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
    render->seconds.frame = clock_seconds() - run.progress.start;
    progress_clear(&run.progress);
    host_film_free(&run.state.film);
    return rendered;
}
