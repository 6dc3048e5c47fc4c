/* How a frame is cut up, and how large each launch is. Pure arithmetic; docs/streams.md has the
 * measurements behind it. */
#pragma once

#include "device/backend.h"
#include "device/scheduler.h"
#include "kernel/filter/denoise.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /* The same for every frame, so that FFT plans can be made before the scene is known. */
    SCHEDULE_GPU_WINDOW = DENOISE_WINDOW_MEDIUM,
    SCHEDULE_GPU_PATCH = SCHEDULE_GPU_WINDOW - 2 * DENOISE_HALO,
};

/* What a GPU holds of one trace kernel at one block size. */
typedef struct GpuCapacity {
    int block;
    int blocks;            /* Resident at once, on all multiprocessors. */
    int efficient_samples; /* For a thread. With fewer, draining the last paths costs too much. */
    uint32_t max_launch_samples;
} GpuCapacity;

/* These fill in every choice that `asked` leaves open. */
Schedule schedule_for_cpu(const FrameJob *job, Schedule asked, int cores);
Schedule schedule_for_gpu(const FrameJob *job, Schedule asked, const GpuCapacity *gpu);

/* Tiles too large to keep every thread busy to the end are halved until they do. */
TilePlan schedule_cpu_plan(const FrameJob *job, const Schedule *schedule);
TilePlan schedule_gpu_plan(const FrameJob *job, const Schedule *schedule);

/* The filter's window. It ignores the schedule, so that the denoised image does too. */
int schedule_cpu_window(const FrameJob *job);

int schedule_finish_streams(const Schedule *asked);

/* How many hardware queues the streams should be spread over. */
int schedule_hardware_queues(const Schedule *asked, bool denoise);

/* How many of a tile's `remaining` samples for each pixel its next launch takes. At least 1. */
uint32_t schedule_launch_samples(const GpuCapacity *gpu, size_t pixels, uint32_t remaining);

/* The blocks for a launch that will have the card to share among `sharers`, itself included. It
 * never shrinks as `samples` grows or as `sharers` falls. */
int schedule_grid(const GpuCapacity *gpu, uint64_t samples, int sharers);

#ifdef __cplusplus
}
#endif
