/* A frame on its way through the pipeline: what was asked for, and what came of it. */
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "device/frame_state.h"
#include "film/checkpoint.h"

typedef struct FrameTask {
    /* Set before it is queued. */
    SceneView scene; /* On the device. */
    size_t scene_bytes;
    FrameJob job;
    TesseraSchedule schedule;
    TesseraCluster cluster; /* Of at least one rank. */
    Fingerprint fingerprint;
    const char *checkpoint;
    double checkpoint_interval; /* Below 0, it follows the time that a save takes. */
    double deadline;            /* On the clock; INFINITY for none. */
    float noise_goal;           /* 0 for none. */
    void (*progress)(void *user, double share);
    void *progress_user;
    bool probe_met_scene, records_spans;

    /* Any thread may set these. They are looked at between passes. */
    atomic_bool must_stop, is_cancelled;

    /* The pipeline's thread writes these until the task has ended. */
    FrameState state;
    TesseraFrameInfo info;
    ARRAY(TesseraSpan) spans;
    Error error, checkpoint_failure;

    /* Under the pipeline's lock. */
    bool is_queued, has_ended;
    TAILQ_ENTRY(FrameTask) link;
} FrameTask;

/* Renders it on the calling thread. Its layers stay in `state`, which needs `frame_state_free`. */
bool frame_task_run(FrameTask *task, Device *device, Error *error);
