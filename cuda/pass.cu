#include "gpu.cuh"

#include <nvtx3/nvToolsExt.h>
#include <sched.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "check.cuh"

enum {
    QUEUED_TILES = 3, /* Enough that a stream never waits for the host. */
    QUEUED_PATCHES = QUEUE_MOST_JOBS,
};

/* A short pass that is alone on the card is polled flat out. Otherwise a nap costs nothing, and
 * frees a core. */
static const double EAGER_SECONDS = 0.5;
static const useconds_t NAP_MICROSECONDS = 100;

/* A host thread. It alone feeds queues `first`, `first + stride` and so on, of both kinds. */
typedef struct Feeder {
    GpuFrame *frame;
    const Pass *pass;
    int first, stride;
    bool *any_failed;
    pthread_t thread;
    bool fed, busy; /* In the latest round. */
    Error error;
} Feeder;

static bool feed_trace_queue(Feeder *feeder, int index) {
    FrameState *state = feeder->frame->state;
    JobQueue *queue = &feeder->frame->trace_queues[index];
    int tile = 0;
    bool succeeded = job_queue_retire(queue, state, &feeder->error);
    if (succeeded && job_queue_has_room(queue) && scheduler_take_tile(&state->scheduler, &tile)) {
        succeeded = tracer_submit(feeder->frame, index, feeder->pass, tile, &feeder->error);
        if (succeeded) {
            scheduler_tile_done(&state->scheduler, tile);
        }
        feeder->fed = true;
    }
    feeder->busy |= !job_queue_is_idle(queue);
    return succeeded;
}

static bool feed_finish_queue(Feeder *feeder, int index) {
    FrameState *state = feeder->frame->state;
    JobQueue *queue = &feeder->frame->finish_queues[index];
    int patch = 0;
    bool succeeded = job_queue_retire(queue, state, &feeder->error);
    if (succeeded && job_queue_has_room(queue) && scheduler_take_patch(&state->scheduler, &patch)) {
        succeeded =
            finisher_submit(feeder->frame, index, feeder->pass->develop_spp, patch, &feeder->error);
        feeder->fed = true;
    }
    feeder->busy |= !job_queue_is_idle(queue);
    return succeeded;
}

/* Each queue gets at most one job in a round, so that work spreads evenly. */
static bool feed_round(Feeder *feeder) {
    GpuFrame *frame = feeder->frame;
    bool succeeded = true;
    feeder->fed = feeder->busy = false;
    if (frame->state->schedule.launch == TESSERA_LAUNCH_DEVICE) {
        succeeded = parent_launcher_step(frame, feeder->pass, &feeder->busy, &feeder->error);
    } else {
        for (int i = feeder->first; succeeded && i < frame->trace_count; i += feeder->stride) {
            succeeded = feed_trace_queue(feeder, i);
        }
    }
    for (int i = feeder->first; succeeded && i < frame->finish_count; i += feeder->stride) {
        succeeded = feed_finish_queue(feeder, i);
    }
    feeder->busy |= !scheduler_is_empty(&frame->state->scheduler);
    return succeeded;
}

static void rest(const Feeder *feeder) {
    const Pass *pass = feeder->pass;
    const FrameState *state = feeder->frame->state;
    if (feeder->first == 0 && pass->progress) {
        pass->progress(pass->context, frame_state_traced_share(state));
    }
    if (clock_seconds() - state->pass_start < EAGER_SECONDS &&
        __atomic_load_n(&feeder->frame->gpu->passes, __ATOMIC_RELAXED) == 1) {
        sched_yield();
    } else {
        usleep(NAP_MICROSECONDS);
    }
}

static void feed(void *argument) {
    Feeder *feeder = (Feeder *)argument;
    bool succeeded =
        cuda_check(cudaSetDevice(feeder->frame->gpu->device.info.index), "start", &feeder->error);
    while (succeeded && !__atomic_load_n(feeder->any_failed, __ATOMIC_RELAXED)) {
        succeeded = feed_round(feeder);
        if (!feeder->busy) {
            break;
        }
        if (!feeder->fed) {
            rest(feeder);
        }
    }
    if (!succeeded) {
        __atomic_store_n(feeder->any_failed, true, __ATOMIC_RELAXED);
    }
}

/* The first feeder is the calling thread. */
static bool run_feeders(GpuFrame *frame, const Pass *pass, Error *error) {
    Feeder feeders[SCHEDULE_MAX_STREAMS];
    const int count = frame->state->schedule.threads;
    bool any_failed = false;
    for (int i = 0; i < count; i++) {
        feeders[i] = {frame, pass, i, count, &any_failed, {}, false, false, {}};
    }
    int started = 1;
    while (started < count &&
           thread_start(&feeders[started].thread, feed, &feeders[started], error)) {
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
    return started == count;
}

/* On the frame's first trace stream, so that the host waits for nothing. */
static bool prepare_film(const GpuFrame *frame, Error *error) {
    const FrameState *state = frame->state;
    const cudaStream_t stream = tracer_stream(frame, 0)->shared.stream;
    if (!cuda_check(cudaEventRecord(frame->start.origin, stream), "render", error) ||
        !cuda_check(cudaMemsetAsync((char *)state->film_memory.bytes + state->clear_start, 0,
                                    state->clear_end - state->clear_start, stream),
                    "clear the film", error)) {
        return false;
    }
    return (!frame_state_skips_pixels(state) || background_launch(state, stream, error)) &&
           cuda_check(cudaEventRecord(frame->start.film_ready, stream), "render", error);
}

static void start_queues(GpuFrame *frame) {
    for (int i = 0; i < frame->trace_count; i++) {
        TraceStream *stream = tracer_stream(frame, i);
        job_queue_start_pass(&frame->trace_queues[i], &stream->shared,
                             (int)(stream - frame->gpu->trace_streams), QUEUED_TILES,
                             &frame->start);
    }
    for (int i = 0; i < frame->finish_count; i++) {
        job_queue_start_pass(&frame->finish_queues[i], &frame->finish_streams[i].shared,
                             frame->state->schedule.streams + i, QUEUED_PATCHES, &frame->start);
    }
    parent_launcher_start_pass(&frame->parent);
}

/* The pass may have queued behind other frames, so its spans count from later than its call. */
static void date_spans(GpuFrame *frame) {
    double origin = INFINITY;
    for (int i = 0; i < frame->trace_count; i++) {
        origin = fmin(origin, frame->trace_queues[i].origin_bound);
    }
    for (int i = 0; i < frame->finish_count; i++) {
        origin = fmin(origin, frame->finish_queues[i].origin_bound);
    }
    if (origin < INFINITY) {
        frame->state->pass_start = origin;
    }
}

static void wait_for_leftovers(const GpuFrame *frame) {
    for (int i = 0; i < frame->trace_count; i++) {
        (void)cudaStreamSynchronize(frame->trace_queues[i].shared->stream);
    }
    for (int i = 0; i < frame->finish_count; i++) {
        (void)cudaStreamSynchronize(frame->finish_queues[i].shared->stream);
    }
}

bool pass_run(GpuFrame *frame, const Pass *pass, Error *error) {
    nvtxRangePushA("pass");
    __atomic_fetch_add(&frame->gpu->passes, 1, __ATOMIC_RELAXED);
    start_queues(frame);
    /* A pass with no job would otherwise end before its film was cleared. */
    const bool succeeded =
        prepare_film(frame, error) && run_feeders(frame, pass, error) &&
        cuda_check(cudaEventSynchronize(frame->start.film_ready), "render", error);
    if (succeeded) {
        date_spans(frame);
    } else {
        wait_for_leftovers(frame);
    }
    __atomic_fetch_sub(&frame->gpu->passes, 1, __ATOMIC_RELAXED);
    nvtxRangePop();
    return succeeded;
}
