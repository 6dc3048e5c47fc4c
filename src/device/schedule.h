/* How a frame is cut up, and how large each launch is. Pure arithmetic; docs/streams.md has the
 * measurements behind it. */
#pragma once

#include "device/frame_job.h"
#include "device/scheduler.h"
#include "kernel/filter/denoise.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SCHEDULE_MAX_STREAMS = 64,
    SCHEDULE_MAX_THREADS = 1024,
    SCHEDULE_WARP = 32,
    /* The sides of a filter's patches. They are the same for every frame and schedule, so that FFT
     * plans can be made before the scene is known, and the denoised image ignores the schedule. */
    SCHEDULE_GPU_PATCH = 640,
    SCHEDULE_CPU_PATCH = 256, /* Larger ones would leave threads without any. */
};

/* What a GPU holds of one trace kernel at one block size. */
typedef struct GpuCapacity {
    int block;
    int blocks;            /* Resident at once, on all multiprocessors. */
    int efficient_samples; /* For a thread. With fewer, draining the last paths costs too much. */
    uint32_t max_launch_samples;
} GpuCapacity;

/* What a trace kernel asks of a block, and what a GPU allows that kernel. */
typedef struct BlockNeeds {
    int best_threads;
    size_t shared_per_thread, least_shared_per_thread;
    size_t ample_shared; /* For a block. */
} BlockNeeds;

typedef struct BlockLimits {
    int threads;
    size_t shared_bytes;
} BlockLimits;

typedef struct BlockShape {
    int threads;
    size_t shared_bytes;
} BlockShape;

/* Where shared memory is too small for the block, the kernel makes do with less. `asked` may
 * be 0; one that cannot fit is refused. */
bool schedule_block(BlockNeeds needs, BlockLimits limits, int asked, BlockShape *shape,
                    Error *error);

/* These fill in every choice that `asked` leaves open. */
TesseraSchedule schedule_for_cpu(const FrameJob *job, TesseraSchedule asked, int cores);
TesseraSchedule schedule_for_gpu(const FrameJob *job, TesseraSchedule asked,
                                 const GpuCapacity *gpu);

/* Tiles too large to keep every thread busy to the end are halved until they do. */
TilePlan schedule_cpu_plan(const FrameJob *job, const TesseraSchedule *schedule);
TilePlan schedule_gpu_plan(const FrameJob *job, const TesseraSchedule *schedule);

int schedule_trace_streams(const TesseraSchedule *asked);
int schedule_finish_streams(const TesseraSchedule *asked);

/* The most samples that one launch should take. */
uint64_t schedule_launch_limit(const GpuCapacity *gpu);

/* How many of a tile's `remaining` samples for each pixel its next launch takes. At least 1. */
uint32_t schedule_launch_samples(const GpuCapacity *gpu, size_t pixels, uint32_t remaining);

/* The blocks for a launch that will have the card to share among `sharers`, itself included. It
 * never shrinks as `samples` grows or as `sharers` falls. */
int schedule_grid(const GpuCapacity *gpu, uint64_t samples, int sharers);

/* The most blocks that a launch takes while `frames` are on the card. A trace block keeps its
 * multiprocessor to the end, so frames that each took the whole card would shut the filters out. */
int schedule_frame_share(const GpuCapacity *gpu, int frames, int streams, bool denoise);

#ifdef __cplusplus
}
#endif
