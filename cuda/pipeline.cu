#include "pipeline.cuh"

#include <nvtx3/nvToolsExt.h>
#include <sched.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "check.cuh"

/* A short pass is polled flat out. In a longer one a nap costs nothing, and frees a core. */
static const double EAGER_SECONDS = 0.5;
static const useconds_t NAP_MICROSECONDS = 100;

/* A host thread. It alone feeds streams `first`, `first + stride` and so on, of both kinds. */
typedef struct Feeder {
    const Pipeline *pipeline;
    const Pass *pass;
    int first, stride;
    bool *any_failed;
    pthread_t thread;
    bool fed, busy; /* In the latest round. */
    Error error;
} Feeder;

static bool feed_trace_stream(Feeder *feeder, int stream) {
    const Pipeline *pipeline = feeder->pipeline;
    FrameState *frame = pipeline->frame;
    Lane *lane = &pipeline->tracer->streams[stream].lane;
    int tile = 0;
    bool succeeded = lane_retire(lane, pipeline->origin, frame, &feeder->error);
    if (succeeded && lane_has_room(lane) && scheduler_take_tile(&frame->scheduler, &tile)) {
        succeeded =
            tracer_submit(pipeline->tracer, stream, frame, feeder->pass, tile, &feeder->error);
        if (succeeded) {
            scheduler_tile_done(&frame->scheduler, tile);
        }
        feeder->fed = true;
    }
    feeder->busy |= !lane_is_idle(lane);
    return succeeded;
}

static bool feed_finish_stream(Feeder *feeder, int stream) {
    const Pipeline *pipeline = feeder->pipeline;
    FrameState *frame = pipeline->frame;
    Lane *lane = &pipeline->finisher->streams[stream].lane;
    Error *error = &feeder->error;
    int patch = 0;
    bool succeeded = lane_retire(lane, pipeline->origin, frame, error);
    if (succeeded && lane_has_room(lane) && scheduler_take_patch(&frame->scheduler, &patch)) {
        succeeded =
            tracer_hold_back(pipeline->tracer, &frame->scheduler.plan, patch, lane->stream,
                             error) &&
            finisher_submit(pipeline->finisher, stream, frame, &pipeline->tracer->launch.film,
                            feeder->pass->develop_spp, patch, error);
        feeder->fed = true;
    }
    feeder->busy |= !lane_is_idle(lane);
    return succeeded;
}

/* Each stream gets at most one job in a round, so that work spreads evenly. */
static bool feed_round(Feeder *feeder) {
    const Pipeline *pipeline = feeder->pipeline;
    bool succeeded = true;
    feeder->fed = feeder->busy = false;
    if (pipeline->frame->result.schedule.launch == LAUNCH_DEVICE) {
        succeeded = parent_launcher_step(pipeline->parent, pipeline->tracer, pipeline->frame,
                                         feeder->pass, &feeder->busy, &feeder->error);
    } else {
        for (int i = feeder->first; succeeded && i < pipeline->tracer->stream_count;
             i += feeder->stride) {
            succeeded = feed_trace_stream(feeder, i);
        }
    }
    for (int i = feeder->first; succeeded && i < pipeline->finisher->stream_count;
         i += feeder->stride) {
        succeeded = feed_finish_stream(feeder, i);
    }
    feeder->busy |= !scheduler_is_empty(&pipeline->frame->scheduler);
    return succeeded;
}

static void rest(const Feeder *feeder, double start) {
    const Pass *pass = feeder->pass;
    if (feeder->first == 0 && pass->progress) {
        pass->progress(pass->context, frame_state_traced_share(feeder->pipeline->frame));
    }
    if (clock_seconds() - start < EAGER_SECONDS) {
        sched_yield();
    } else {
        usleep(NAP_MICROSECONDS);
    }
}

static void *feed(void *argument) {
    Feeder *feeder = (Feeder *)argument;
    const double start = clock_seconds();
    bool succeeded = cuda_check(cudaSetDevice(feeder->pipeline->device), "start", &feeder->error);
    while (succeeded && !__atomic_load_n(feeder->any_failed, __ATOMIC_RELAXED)) {
        succeeded = feed_round(feeder);
        if (!feeder->busy) {
            break;
        }
        if (!feeder->fed) {
            rest(feeder, start);
        }
    }
    if (!succeeded) {
        __atomic_store_n(feeder->any_failed, true, __ATOMIC_RELAXED);
    }
    return NULL;
}

/* The first feeder is the calling thread. */
static bool run_feeders(const Pipeline *pipeline, const Pass *pass, Error *error) {
    Feeder feeders[SCHEDULE_MAX_STREAMS];
    const int count = pipeline->frame->result.schedule.threads;
    bool any_failed = false;
    for (int i = 0; i < count; i++) {
        feeders[i] = {pipeline, pass, i, count, &any_failed, {}, false, false, {}};
    }
    int started = 1;
    while (started < count &&
           pthread_create(&feeders[started].thread, NULL, feed, &feeders[started]) == 0) {
        started++;
    }
    feed(&feeders[0]);
    for (int i = 1; i < started; i++) {
        pthread_join(feeders[i].thread, NULL);
    }
    for (int i = 0; i < started; i++) {
        if (feeders[i].error.status != STATUS_OK) {
            *error = feeders[i].error;
            return false;
        }
    }
    return started == count || error_set(error, STATUS_SYSTEM, "could not start a thread");
}

static void abandon(const Pipeline *pipeline) {
    for (int i = 0; i < pipeline->tracer->stream_count; i++) {
        lane_abandon(&pipeline->tracer->streams[i].lane);
    }
    for (int i = 0; i < pipeline->finisher->stream_count; i++) {
        lane_abandon(&pipeline->finisher->streams[i].lane);
    }
}

bool pipeline_run(const Pipeline *pipeline, const Pass *pass, Error *error) {
    nvtxRangePushA("pass");
    parent_launcher_start_pass(pipeline->parent);
    /* Waiting for the origin puts it before every other event, on whichever stream. */
    const bool succeeded =
        cuda_check(cudaEventRecord(pipeline->origin, pipeline->tracer->streams[0].lane.stream),
                   "render", error) &&
        cuda_check(cudaEventSynchronize(pipeline->origin), "render", error) &&
        run_feeders(pipeline, pass, error);
    if (!succeeded) {
        abandon(pipeline);
    }
    nvtxRangePop();
    return succeeded;
}
