/* A stream with a short queue of timed jobs.
 *
 * Because the queue is short, work goes to whichever stream keeps up, and a frame of any number of
 * tiles needs only a few events. One thread submits to a lane and retires its jobs. */
#pragma once

#include <cuda_runtime.h>

#include "device/frame_state.h"

enum {
    LANE_MAX_DEPTH = 8,
    NO_TILE = -1,
};

/* Consecutive stages of one tile or patch, with an event before each and after the last. */
typedef struct LaneJob {
    int tile; /* NO_TILE once retired. Other threads may read it atomically. */
    Stage first_stage;
    int marks;
    cudaEvent_t events[STAGE_COUNT];
} LaneJob;

typedef struct Lane {
    cudaStream_t stream;
    int number; /* In spans. */
    unsigned depth, submitted, retired;
    LaneJob jobs[LANE_MAX_DEPTH];
} Lane;

/* `lane` starts zeroed, and needs `lane_destroy` whatever the result. */
bool lane_create(Lane *lane, unsigned depth, int most_stages, bool high_priority, Error *error);
void lane_destroy(Lane *lane);

bool lane_has_room(const Lane *lane);
bool lane_is_idle(const Lane *lane);

/* A job is `begin`, its first stage's work, `mark`, the next stage's work, ..., `end`. Each
 * stage is an NVTX range too. */
bool lane_begin(Lane *lane, Stage first_stage, Error *error);
bool lane_mark(Lane *lane, Error *error);
bool lane_end(Lane *lane, int tile, Error *error);

/* Turns the jobs that have finished into spans, timed from `origin`. Never waits. */
bool lane_retire(Lane *lane, cudaEvent_t origin, FrameState *frame, Error *error);

/* Makes `stream` wait for those of the lane's tiles that `patch` needs. Any thread may call it. */
bool lane_hold_back(const Lane *lane, const TilePlan *plan, int patch, cudaStream_t stream,
                    Error *error);

/* Waits for what a failed pass left behind, and forgets it. */
void lane_abandon(Lane *lane);
