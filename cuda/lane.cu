#include "lane.cuh"

#include <nvtx3/nvToolsExt.h>

#include "check.cuh"

bool lane_create(Lane *lane, unsigned depth, int most_stages, bool high_priority, Error *error) {
    int lowest = 0;
    int highest = 0;
    if (!cuda_check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "make a stream", error) ||
        !cuda_check(cudaStreamCreateWithPriority(&lane->stream, cudaStreamNonBlocking,
                                                 high_priority ? highest : lowest),
                    "make a stream", error)) {
        return false;
    }
    lane->depth = depth;
    for (LaneJob *job = lane->jobs; job < lane->jobs + depth; job++) {
        job->tile = NO_TILE;
        for (int i = 0; i <= most_stages; i++) {
            if (!cuda_check(cudaEventCreate(&job->events[i]), "make an event", error)) {
                return false;
            }
        }
    }
    return true;
}

void lane_destroy(Lane *lane) {
    for (const LaneJob *job = lane->jobs; job < lane->jobs + lane->depth; job++) {
        for (int i = 0; i < STAGE_COUNT && job->events[i]; i++) {
            (void)cudaEventDestroy(job->events[i]);
        }
    }
    if (lane->stream) {
        (void)cudaStreamDestroy(lane->stream);
    }
    *lane = {};
}

bool lane_has_room(const Lane *lane) {
    return lane->submitted - lane->retired < lane->depth;
}

bool lane_is_idle(const Lane *lane) {
    return lane->submitted == lane->retired;
}

static LaneJob *open_job(Lane *lane) {
    return &lane->jobs[lane->submitted % lane->depth];
}

static bool record(Lane *lane, Error *error) {
    LaneJob *job = open_job(lane);
    return cuda_check(cudaEventRecord(job->events[job->marks++], lane->stream), "render", error);
}

bool lane_begin(Lane *lane, Stage first_stage, Error *error) {
    open_job(lane)->first_stage = first_stage;
    open_job(lane)->marks = 0;
    nvtxRangePushA(stage_name(first_stage));
    return record(lane, error);
}

bool lane_mark(Lane *lane, Error *error) {
    nvtxRangePop();
    nvtxRangePushA(stage_name((Stage)(open_job(lane)->first_stage + open_job(lane)->marks)));
    return record(lane, error);
}

bool lane_end(Lane *lane, int tile, Error *error) {
    nvtxRangePop();
    if (!record(lane, error)) {
        return false;
    }
    __atomic_store_n(&open_job(lane)->tile, tile, __ATOMIC_RELEASE);
    lane->submitted++;
    return true;
}

static bool add_spans(const Lane *lane, const LaneJob *job, cudaEvent_t origin, FrameState *frame,
                      Error *error) {
    float milliseconds[STAGE_COUNT];
    for (int i = 0; i < job->marks; i++) {
        if (!cuda_check(cudaEventElapsedTime(&milliseconds[i], origin, job->events[i]),
                        "time a tile", error)) {
            return false;
        }
    }
    for (int i = 0; i + 1 < job->marks; i++) {
        frame_state_add_span(frame, {(Stage)(job->first_stage + i), lane->number, job->tile,
                                     milliseconds[i] * 1e-3, milliseconds[i + 1] * 1e-3});
    }
    return true;
}

bool lane_retire(Lane *lane, cudaEvent_t origin, FrameState *frame, Error *error) {
    for (; !lane_is_idle(lane); lane->retired++) {
        LaneJob *job = &lane->jobs[lane->retired % lane->depth];
        const cudaError_t state = cudaEventQuery(job->events[job->marks - 1]);
        if (state == cudaErrorNotReady) {
            break;
        }
        if (!cuda_check(state, "render", error) || !add_spans(lane, job, origin, frame, error)) {
            return false;
        }
        __atomic_store_n(&job->tile, NO_TILE, __ATOMIC_RELEASE);
    }
    return true;
}

/* If the owner reuses a job meanwhile, the wait is for a later tile on the same stream: longer
 * than it need be, but never too short. */
bool lane_hold_back(const Lane *lane, const TilePlan *plan, int patch, cudaStream_t stream,
                    Error *error) {
    for (const LaneJob *job = lane->jobs; job < lane->jobs + lane->depth; job++) {
        const int tile = __atomic_load_n(&job->tile, __ATOMIC_ACQUIRE);
        const cudaEvent_t traced = job->events[STAGE_TRACE + 1];
        if (tile != NO_TILE && tile_plan_patch_needs(plan, patch, tile) &&
            !cuda_check(cudaStreamWaitEvent(stream, traced), "wait for a tile", error)) {
            return false;
        }
    }
    return true;
}

void lane_abandon(Lane *lane) {
    (void)cudaStreamSynchronize(lane->stream);
    for (LaneJob *job = lane->jobs; job < lane->jobs + lane->depth; job++) {
        job->tile = NO_TILE;
    }
    lane->submitted = lane->retired = 0;
}
