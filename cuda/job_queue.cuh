/* One frame's short queue of timed jobs, on a stream that all frames share.
 *
 * Because the queue is short, work goes to whichever stream keeps up, and a frame of any number of
 * tiles needs only a few events. One thread submits to a queue and retires its jobs. */
#pragma once

#include <cuda_runtime.h>

#include "device/frame_state.h"

enum {
    QUEUE_MOST_JOBS = 8,
    NO_TILE = -1,
};

typedef struct SharedStream {
    cudaStream_t stream;
    pthread_mutex_t lock; /* Held while a job is put on it, and over what goes with the stream. */
} SharedStream;

bool shared_stream_create(SharedStream *shared, bool high_priority, Error *error);

/* Consecutive stages of one tile or patch, with an event before each and after the last. */
typedef struct StreamJob {
    int tile; /* NO_TILE once retired. Other threads may read it atomically. */
    TesseraStage first_stage;
    int marks;
    cudaEvent_t events[TESSERA_STAGE_COUNT]; /* Made when first needed, and kept. */
} StreamJob;

/* The events from which a pass is timed, and behind which its jobs wait. */
typedef struct PassStart {
    cudaEvent_t origin, film_ready;
} PassStart;

/* Starts zeroed. */
typedef struct JobQueue {
    SharedStream *shared;
    int row; /* In spans. */
    const PassStart *start;
    unsigned depth, submitted, retired;
    /* No earlier than the pass's origin, on the host's clock; and close, if a job ended lately. */
    double origin_bound;
    StreamJob jobs[QUEUE_MOST_JOBS];
} JobQueue;

void job_queue_start_pass(JobQueue *queue, SharedStream *shared, int row, unsigned depth,
                          const PassStart *start);
void job_queue_destroy(JobQueue *queue);

bool job_queue_has_room(const JobQueue *queue);
bool job_queue_is_idle(const JobQueue *queue);

/* A job is `begin`, its first stage's work, `mark`, the next stage's work, ..., `end`, all under
 * the stream's lock. Each stage is an NVTX range too. */
bool job_begin(JobQueue *queue, TesseraStage first_stage, Error *error);
bool job_mark(JobQueue *queue, Error *error);
bool job_end(JobQueue *queue, int tile, Error *error);

/* Turns the jobs that have finished into spans. Never waits. */
bool job_queue_retire(JobQueue *queue, FrameState *frame, Error *error);

/* Makes `stream` wait for those of the queue's tiles that `patch` needs. Any thread may call it. */
bool job_queue_hold_back(const JobQueue *queue, const TilePlan *plan, int patch,
                         cudaStream_t stream, Error *error);
