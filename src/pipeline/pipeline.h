/* A device and the queue of its frames. Each frame in flight has a thread that takes it through its
 * passes, and the device overlaps what they submit: the next frame traces while this one filters.
 * Any thread may make any call. */
#pragma once

#include "base/parallel.h"
#include "pipeline/frame_task.h"

typedef struct Pipeline Pipeline;

typedef struct PipelineOptions {
    TesseraDeviceKind device;
    int device_index;
    TesseraSchedule likely_schedule;
    bool will_denoise;
    int frames_in_flight; /* 0 leaves it to the device. */
    Workers *workers;     /* They must outlive the pipeline. */
    int threads;          /* Their width. */
} PipelineOptions;

/* Returns at once, and starts the device on a thread. */
Pipeline *pipeline_create(const PipelineOptions *options, Error *error);

/* Accepts NULL. Every task must have ended, and been freed. */
void pipeline_destroy(Pipeline *pipeline);

/* Waits for the device to start. If the CPU stands in for a GPU, the first caller is told why in
 * `fallback`, whose status is otherwise STATUS_OK. */
Device *pipeline_device(Pipeline *pipeline, Error *fallback, Error *error);

/* NULL until it has started. */
Device *pipeline_started_device(Pipeline *pipeline);

/* The device must have started. The task stays where it is until it has ended. */
bool pipeline_submit(Pipeline *pipeline, FrameTask *task, Error *error);

/* Whether the task has ended within `seconds`, which may be INFINITY. */
bool pipeline_wait(Pipeline *pipeline, const FrameTask *task, double seconds);

/* A task that has not started ends at once. */
void pipeline_cancel(Pipeline *pipeline, FrameTask *task);

/* Fills in up to `capacity` devices, the CPU last, and returns how many. */
int pipeline_list_devices(TesseraDeviceInfo *devices, int capacity);
