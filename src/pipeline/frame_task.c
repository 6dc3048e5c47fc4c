/* A frame as a list of passes. Time limits, stops, checkpoints and clusters only change the list:
 * sums of integers make the film the same however its samples were cut up. */
#include "pipeline/frame_task.h"

#include "base/clock.h"
#include "pipeline/film_ledger.h"
#include "pipeline/pass_planner.h"

#define PASS_SECONDS 0.5

/* Of the goal, since falling just short costs another run of the filter. */
#define NOISE_AIM 0.97

/* Samples that take about a second in a heavy scene, for each multiprocessor or thread. */
#define SHORT_SAMPLES_CUDA 8e6
#define SHORT_SAMPLES_CPU 2e5

enum {
    MOST_SPANS = 1 << 20
};

typedef struct FrameRun {
    FrameTask *task;
    FilmLedger ledger;
    PassPlanner planner; /* Its goal is the next spp at which the picture is looked at. */
    SamplePlan plan;     /* With no round unless the frame is adaptive. */
    uint32_t pass_spp;
    bool is_developed;
} FrameRun;

/* What rank 0 tells every rank to do next. */
typedef struct NextPass {
    uint32_t spp; /* 0 ends the frame. */
    bool save_first;
    bool only_learn; /* A round of learning takes the place of the pass. */
} NextPass;

static PassPlanner planner_make(const FrameTask *task) {
    const Device *device = task->state.device;
    const double short_samples = device_is_host(device)
                                     ? SHORT_SAMPLES_CPU * task->state.schedule.threads
                                     : SHORT_SAMPLES_CUDA * device->info.processors;
    const double short_spp =
        short_samples * task->cluster.ranks / (double)rect_pixels(task->state.film.area);
    const bool has_interval = task->checkpoint_interval >= 0;
    const bool is_timed = task->deadline < INFINITY || has_interval;
    return (PassPlanner){
        .goal_spp = task->job.spp,
        .short_spp = is_timed ? 0 : (uint32_t)fmin(short_spp, FILM_MAX_SPP),
        .step_spp = (uint32_t)task->cluster.ranks,
        .pass_seconds = has_interval ? fmin(PASS_SECONDS, task->checkpoint_interval) : PASS_SECONDS,
        .deadline = task->deadline,
    };
}

/* A resumed frame measures its noise where it would have, so that it also stops there. Under a new
 * goal it may be clean already. */
static uint32_t first_review_spp(const FrameTask *task, const SampleRound *round) {
    const uint32_t spp = task->info.spp;
    if (task->noise_goal <= 0 || spp == 0) {
        return round->mean.end;
    }
    return round->check.goal == task->noise_goal ? MAX(round->check.mean_spp, spp) : spp;
}

static bool begin(FrameRun *run, Device *device, Error *error) {
    FrameTask *task = run->task;
    const double start = clock_seconds();
    task->state.device = device;
    if ((task->job.is_adaptive &&
         !sample_plan_create(frame_job_film_area(&task->job), &run->plan, error)) ||
        !film_ledger_open(&run->ledger, task, run->plan, error) ||
        !frame_state_begin(&task->state, device, &task->scene, &task->job, &task->schedule,
                           error) ||
        !film_ledger_upload(&run->ledger, task, error)) {
        return false;
    }
    task->info.start_time = clock_seconds();
    task->info.allocate_seconds = task->info.start_time - start;
    task->info.noise = -1;
    run->planner = planner_make(task);
    if (run->plan.round) {
        run->planner.goal_spp = MIN(task->job.spp, first_review_spp(task, run->plan.round));
    }
    return true;
}

/* A stop on any rank stops them all, but never before the film holds a sample. */
static NextPass agree_on_pass(const FrameRun *run) {
    FrameTask *task = run->task;
    const uint32_t spp = task->info.spp;
    const bool is_stopped =
        ranks_total(&task->cluster, task->must_stop || task->is_cancelled) > 0 && spp > 0;
    const double now = clock_seconds();
    /* A round cannot be cut short, so none begins that would outlast the deadline. */
    const bool must_learn = learner_is_due(&task->state, spp);
    const double start = now + (must_learn ? learner_round_seconds(&task->state) : 0);
    const uint32_t until_learning = learner_next_spp(&task->state, spp) - spp;
    NextPass next = {
        .spp = is_stopped ? 0 : MIN(pass_planner_next(&run->planner, spp, start), until_learning),
        .save_first = now >= run->ledger.next_save,
        .only_learn = must_learn,
    };
    ranks_broadcast(&task->cluster, &next, sizeof next);
    task->info.stopped = spp >= run->planner.goal_spp ? TESSERA_NOT_STOPPED
                         : is_stopped                 ? TESSERA_STOPPED_BY_CALLER
                                                      : TESSERA_STOPPED_BY_TIME_LIMIT;
    return next;
}

static void report_progress(void *context, double pass_share) {
    const FrameRun *run = context;
    const FrameTask *task = run->task;
    const TesseraFrameInfo *info = &task->info;
    const double done = info->spp - info->resumed_spp + pass_share * run->pass_spp;
    const double by_time =
        (clock_seconds() - info->start_time) / (task->deadline - info->start_time);
    const double share = fmax(done / (task->job.spp - info->resumed_spp), by_time);
    task->progress(task->progress_user, fmin(share, 1));
}

static bool keep_spans(FrameTask *task, Error *error) {
    const FrameState *state = &task->state;
    if (!task->records_spans || task->spans.count >= MOST_SPANS) {
        return true;
    }
    const double shift = state->pass_start - task->info.start_time;
    for (size_t i = 0; i < state->span_count; i++) {
        TesseraSpan span = state->spans[i];
        span.start += shift;
        span.end += shift;
        if (!array_push(&task->spans, span, error)) {
            return false;
        }
    }
    return true;
}

static bool run_pass(FrameTask *task, const Pass *pass, Error *error) {
    if (!frame_state_run_pass(&task->state, pass, error)) {
        return false;
    }
    task->info.passes++;
    task->info.frame_seconds = clock_seconds() - task->info.start_time;
    return keep_spans(task, error);
}

/* This rank's share of the next `spp` samples. */
static bool trace(FrameRun *run, uint32_t spp, bool develops, Error *error) {
    FrameTask *task = run->task;
    const uint64_t rank = task->cluster.rank, ranks = task->cluster.ranks;
    const uint32_t first = (uint32_t)(spp * rank / ranks),
                   end = (uint32_t)(spp * (rank + 1) / ranks);
    const Pass pass = {
        .first_sample = task->info.spp + first,
        .sample_count = end - first,
        .develop_spp = develops ? task->info.spp + spp : 0,
        .progress = task->progress ? report_progress : NULL,
        .context = run,
        .plan = run->plan.round ? &run->plan : NULL,
    };
    const double start = clock_seconds();
    run->pass_spp = spp;
    if (pass.sample_count > 0 && !run_pass(task, &pass, error)) {
        return false;
    }
    (void)ranks_total(&task->cluster, 0); /* So that the speed is the slowest rank's. */
    run->planner.last_spp = spp;
    run->planner.last_seconds = clock_seconds() - start;
    run->is_developed = develops;
    task->info.spp += spp;
    return true;
}

/* A rank with another kind of GPU may have judged the survey otherwise than rank 0. */
static bool learn(FrameTask *task, Error *error) {
    return !learner_is_due(&task->state, task->info.spp) || learner_run_round(&task->state, error);
}

/* Up to the planner's goal, unless it is stopped. A lone rank develops in the last pass. */
static bool trace_to_goal(FrameRun *run, Error *error) {
    FrameTask *task = run->task;
    for (NextPass next = agree_on_pass(run); next.spp > 0; next = agree_on_pass(run)) {
        const bool is_last = task->info.spp + next.spp == run->planner.goal_spp;
        if ((next.save_first && !film_ledger_update(&run->ledger, task, error)) ||
            !(next.only_learn ? learn(task, error)
                              : trace(run, next.spp, is_last && task->cluster.ranks == 1, error))) {
            return false;
        }
    }
    return true;
}

/* Gives rank 0 the picture of all ranks' samples so far. */
static bool develop(FrameRun *run, Error *error) {
    FrameTask *task = run->task;
    if (run->is_developed) {
        return true;
    }
    run->is_developed = true;
    const Pass pass = {.first_sample = task->info.spp,
                       .develop_spp = task->info.spp,
                       .plan = run->plan.round ? &run->plan : NULL};
    return (task->cluster.ranks == 1 || (film_ledger_update(&run->ledger, task, error) &&
                                         film_ledger_upload(&run->ledger, task, error))) &&
           (task->cluster.rank > 0 || run_pass(task, &pass, error));
}

/* What rank 0 makes of an adaptive frame's picture. */
typedef struct NoiseReview {
    double noise;
    uint32_t next_goal; /* 0 ends the frame. */
} NoiseReview;

static bool review_errors(FrameRun *run, const CellErrors *errors, NoiseReview *review,
                          Error *error) {
    const FrameTask *task = run->task;
    const uint32_t spp = task->info.spp;
    *review = (NoiseReview){.noise = sqrt(errors->mean)};
    const bool has_goal = task->noise_goal > 0;
    if (spp >= task->job.spp || task->info.stopped != TESSERA_NOT_STOPPED ||
        (has_goal && spp >= SAMPLE_PLAN_FIRST_SPP && review->noise <= task->noise_goal)) {
        return true;
    }
    if (spp == run->plan.round->mean.end && !sample_plan_advance(&run->plan, errors, error)) {
        return false;
    }
    const double aim = NOISE_AIM * task->noise_goal;
    review->next_goal = has_goal ? sample_plan_reach(&run->plan, errors, spp, aim * aim)
                                 : run->plan.round->mean.end;
    run->plan.round->check = (NoiseCheck){task->noise_goal, review->next_goal};
    review->next_goal = MIN(review->next_goal, task->job.spp);
    return true;
}

static bool review_picture(FrameRun *run, NoiseReview *review, Error *error) {
    const FrameTask *task = run->task;
    const ErrorMap map = {frame_state_layer(&task->state, TESSERA_LAYER_ERROR, true),
                          task->job.crop, task->job.denoise};
    CellErrors errors;
    const bool reviewed = cell_errors_create(run->plan.area, &map, &errors, error) &&
                          review_errors(run, &errors, review, error);
    free(errors.means);
    return reviewed;
}

/* Sets the planner's next goal, or 0. */
static bool choose_goal(FrameRun *run, Error *error) {
    FrameTask *task = run->task;
    NoiseReview review = {.noise = -1};
    if (run->plan.round) {
        if (task->cluster.rank == 0 && !review_picture(run, &review, error)) {
            return false;
        }
        ranks_broadcast(&task->cluster, &review, sizeof review);
        ranks_broadcast(&task->cluster, run->plan.round, sample_plan_bytes(&run->plan));
    }
    task->info.noise = review.noise;
    run->planner.goal_spp = review.next_goal;
    return true;
}

static bool run_passes(FrameRun *run, Error *error) {
    FrameTask *task = run->task;
    const TesseraCluster *cluster = &task->cluster;
    while (run->planner.goal_spp > 0) {
        if (!trace_to_goal(run, error)) {
            return false;
        }
        /* Saving comes first, since whatever stopped the frame may not wait for the filter. */
        const bool is_stopped = task->info.stopped != TESSERA_NOT_STOPPED;
        if (is_stopped && !film_ledger_update(&run->ledger, task, error)) {
            return false;
        }
        if (is_stopped && task->is_cancelled && cluster->ranks == 1) {
            break;
        }
        if (!develop(run, error) || !choose_goal(run, error)) {
            return false;
        }
    }
    const TraceCounts counts = task->state.tally.counts;
    task->info.rays = ranks_total(cluster, counts.rays);
    task->info.discarded_samples =
        run->ledger.resumed_discards + ranks_total(cluster, counts.discarded_samples);
    task->info.mean_spp =
        run->plan.round ? sample_plan_mean(&run->plan, task->info.spp) : task->info.spp;
    return film_ledger_update(&run->ledger, task, error) &&
           (task->info.stopped == TESSERA_NOT_STOPPED || !task->is_cancelled ||
            error_set(error, STATUS_CANCELLED, "the frame was cancelled"));
}

static void describe_result(FrameTask *task) {
    const FrameState *state = &task->state;
    const FrameJob *job = &task->job;
    TesseraFrameInfo *info = &task->info;
    /* Over an opaque background and with no guides, the film cannot tell a lamp from the sky. */
    const bool film_can_tell = job->trace.transparent || state->film.guides;
    info->is_blank = !state->tally.shows_scene && (film_can_tell || !task->probe_met_scene);
    info->is_guided = state->settings.guiding.cells != NULL;
    info->learning_seconds = state->learner.seconds;
    info->schedule = &state->schedule;
    info->tiles = tile_grid_count(&state->plan.tiles);
    info->peak_device_bytes = task->scene_bytes + film_bytes(&state->film) + state->work_bytes +
                              learner_bytes(&state->learner) +
                              frame_job_layer_offset(job, TESSERA_LAYER_COUNT) * sizeof(float);
    info->spans = task->spans.items;
    info->span_count = task->spans.count;
    info->occupancy = state->launch.occupancy;
    info->resident_blocks = state->launch.resident_blocks;
    info->launches = state->launch.launches;
    info->launched_blocks = state->launch.launched_blocks;
}

bool frame_task_run(FrameTask *task, Device *device, Error *error) {
    FrameRun run = {.task = task};
    const bool rendered = begin(&run, device, error) && run_passes(&run, error);
    if (rendered) {
        describe_result(task);
    }
    frame_state_end(&task->state);
    film_ledger_close(&run.ledger);
    sample_plan_free(&run.plan);
    return rendered;
}
