#include "job_queue.cuh"

#include <nvtx3/nvToolsExt.h>

#include "base/clock.h"
#include "check.cuh"

bool shared_stream_create(SharedStream *shared, bool high_priority, Error *error) {
    int lowest = 0;
    int highest = 0;
    shared->lock = PTHREAD_MUTEX_INITIALIZER;
    return cuda_check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "make a stream",
                      error) &&
           cuda_check(cudaStreamCreateWithPriority(&shared->stream, cudaStreamNonBlocking,
                                                   high_priority ? highest : lowest),
                      "make a stream", error);
}

void job_queue_start_pass(JobQueue *queue, SharedStream *shared, int row, unsigned depth,
                          const PassStart *start) {
    queue->shared = shared;
    queue->row = row;
    queue->start = start;
    queue->depth = depth;
    queue->submitted = queue->retired = 0;
    queue->origin_bound = INFINITY;
    for (StreamJob *job = queue->jobs; job < queue->jobs + depth; job++) {
        job->tile = NO_TILE;
    }
}

void job_queue_destroy(JobQueue *queue) {
    for (const StreamJob *job = queue->jobs; job < queue->jobs + QUEUE_MOST_JOBS; job++) {
        for (int i = 0; i < TESSERA_STAGE_COUNT && job->events[i]; i++) {
            (void)cudaEventDestroy(job->events[i]);
        }
    }
}

bool job_queue_has_room(const JobQueue *queue) {
    return queue->submitted - queue->retired < queue->depth;
}

bool job_queue_is_idle(const JobQueue *queue) {
    return queue->submitted == queue->retired;
}

static StreamJob *open_job(JobQueue *queue) {
    return &queue->jobs[queue->submitted % queue->depth];
}

static bool record(JobQueue *queue, Error *error) {
    StreamJob *job = open_job(queue);
    cudaEvent_t *event = &job->events[job->marks++];
    return (*event || cuda_check(cudaEventCreate(event), "make an event", error)) &&
           cuda_check(cudaEventRecord(*event, queue->shared->stream), "render", error);
}

bool job_begin(JobQueue *queue, TesseraStage first_stage, Error *error) {
    open_job(queue)->first_stage = first_stage;
    open_job(queue)->marks = 0;
    nvtxRangePushA(stage_names[first_stage]);
    return (queue->submitted > 0 ||
            cuda_check(cudaStreamWaitEvent(queue->shared->stream, queue->start->film_ready),
                       "wait for its film", error)) &&
           record(queue, error);
}

bool job_mark(JobQueue *queue, Error *error) {
    const StreamJob *job = open_job(queue);
    nvtxRangePop();
    nvtxRangePushA(stage_names[job->first_stage + job->marks]);
    return record(queue, error);
}

bool job_end(JobQueue *queue, int tile, Error *error) {
    nvtxRangePop();
    if (!record(queue, error)) {
        return false;
    }
    __atomic_store_n(&open_job(queue)->tile, tile, __ATOMIC_RELEASE);
    queue->submitted++;
    return true;
}

static bool add_spans(JobQueue *queue, const StreamJob *job, FrameState *frame, Error *error) {
    const double now = clock_seconds();
    double before = 0;
    for (int i = 0; i < job->marks; i++) {
        float milliseconds = 0;
        if (!cuda_check(cudaEventElapsedTime(&milliseconds, queue->start->origin, job->events[i]),
                        "time a tile", error)) {
            return false;
        }
        const double seconds = milliseconds * 1e-3;
        if (i > 0) {
            frame_state_add_span(frame, {(TesseraStage)(job->first_stage + i - 1), queue->row,
                                         job->tile, before, seconds});
        }
        before = seconds;
    }
    queue->origin_bound = fmin(queue->origin_bound, now - before);
    return true;
}

bool job_queue_retire(JobQueue *queue, FrameState *frame, Error *error) {
    for (; !job_queue_is_idle(queue); queue->retired++) {
        StreamJob *job = &queue->jobs[queue->retired % queue->depth];
        const cudaError_t state = cudaEventQuery(job->events[job->marks - 1]);
        if (state == cudaErrorNotReady) {
            break;
        }
        if (!cuda_check(state, "render", error) || !add_spans(queue, job, frame, error)) {
            return false;
        }
        __atomic_store_n(&job->tile, NO_TILE, __ATOMIC_RELEASE);
    }
    return true;
}

/* If the owner reuses a job meanwhile, the wait is for a later tile on the same stream: longer
 * than it need be, but never too short. */
bool job_queue_hold_back(const JobQueue *queue, const TilePlan *plan, int patch,
                         cudaStream_t stream, Error *error) {
    for (const StreamJob *job = queue->jobs; job < queue->jobs + queue->depth; job++) {
        const int tile = __atomic_load_n(&job->tile, __ATOMIC_ACQUIRE);
        if (tile != NO_TILE && tile_plan_patch_needs(plan, patch, tile) &&
            !cuda_check(cudaStreamWaitEvent(stream, job->events[TESSERA_STAGE_TRACE + 1]),
                        "wait for a tile", error)) {
            return false;
        }
    }
    return true;
}
