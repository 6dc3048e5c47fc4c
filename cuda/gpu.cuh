/* A GPU and the frames on it. Streams belong to the GPU, so that the tiles of one frame follow
 * those of the last with no gap, and each frame has queues of its own on them. */
#pragma once

#include <cuda.h>

#include "device/schedule.h"
#include "filter.cuh"
#include "job_queue.cuh"
#include "parent_kernel.cuh"

typedef struct TraceStream {
    SharedStream shared;
    Buffer scratch;
    Buffer counters; /* A bank of them, so that a launch seldom has to clear its own. */
    unsigned counters_left;
} TraceStream;

enum {
    GPU_FILTERS = 2 /* Each takes much memory, so further streams share them. */
};

/* It finishes patches: filter, develop, and copy to pinned memory. */
typedef struct FinishStream {
    SharedStream shared;
    CudaFilter *filter; /* One of the GPU's. */
    Buffer filtered;    /* One patch. */
} FinishStream;

/* A trace kernel, as it fits this GPU at one block size. */
typedef struct TraceShape {
    const void *function; /* The kernel, or its twin that the device launches. */
    GpuCapacity capacity;
    size_t shared_bytes;  /* For a block. */
    size_t scratch_bytes; /* For a full grid. */
} TraceShape;

/* The state of TESSERA_LAUNCH_DEVICE, in which the host hands a parent kernel a batch of tiles and
 * watches them end. */
typedef struct ParentLauncher {
    const void *kernel;
    Buffer report;                   /* A ParentReport. */
    Buffer device_children, scratch; /* Its own: device-side streams queue behind no other frame. */

    ChildLaunch children[PARENT_MAX_CHILDREN];
    struct {
        int tile;
        bool is_first, is_last;
    } child_places[PARENT_MAX_CHILDREN];
    int child_count, children_seen;
    cudaEvent_t batch_ended;

    int tile; /* One whose samples spill over into the next batch, or NO_TILE. */
    uint32_t tile_done;
    uint64_t origin, tile_start; /* By the GPU's clock. */
} ParentLauncher;

typedef struct Gpu Gpu;

/* Kept for a later frame when this one ends, with its events. */
typedef struct GpuFrame {
    Gpu *gpu;
    FrameState *state;
    struct GpuFrame *next_idle;

    TraceShape shape;
    int first_stream; /* Frames take the trace streams in turn. */
    int trace_count, finish_count;
    FinishStream *finish_streams;
    PassStart start;
    JobQueue trace_queues[SCHEDULE_MAX_STREAMS], finish_queues[SCHEDULE_MAX_STREAMS];
    ParentLauncher parent;
} GpuFrame;

struct Gpu {
    Device device;
    CUresult (*get_context)(CUcontext *context);
    CUresult (*set_context)(CUcontext context);
    cudaStream_t copy_stream;
    int passes; /* Under way now. Atomic. */

    pthread_mutex_t lock; /* Over the rest, and the making of streams. */
    TraceStream trace_streams[SCHEDULE_MAX_STREAMS];
    FinishStream finish_streams[2][SCHEDULE_MAX_STREAMS]; /* Of normal and of high priority. */
    CudaFilter *filters[GPU_FILTERS];
    unsigned frames_begun;
    GpuFrame *idle_frames;
};

/* tracer.cu: the launches that put a tile on a trace stream. */

/* A tile's samples may take several launches. */
typedef struct TileLaunch {
    LaunchWork work;
    int blocks;
    uint32_t done; /* How far the tile has got after it: in samples for each pixel, or in runs. */
    bool is_last;
} TileLaunch;

/* Loads a kernel that may trace, ahead of the frame. */
bool tracer_load_kernel(const void *function, Error *error);

/* Asks the occupancy API what the card holds of the scene's kernel. */
bool tracer_fit_kernel(GpuFrame *frame, Error *error);

/* Makes the first `count` streams, if they are missing. The GPU's lock is held. */
bool tracer_make_streams(Gpu *gpu, int count, Error *error);

/* Gives the frame's streams as much scratch as its kernel needs. */
bool tracer_fit_scratch(GpuFrame *frame, Error *error);
size_t tracer_bytes(const GpuFrame *frame);
void tracer_close(Gpu *gpu);

/* The stream of one of the frame's queues. */
TraceStream *tracer_stream(const GpuFrame *frame, int queue);

/* What the frame's launches have in common. */
TraceLaunch tracer_common_launch(const FrameState *state);

/* The launch that follows one that left `done`, which starts at 0. Counts it in the frame. */
TileLaunch tracer_next_launch(const GpuFrame *frame, const Pass *pass, int tile, uint32_t done);
bool tracer_submit(GpuFrame *frame, int queue, const Pass *pass, int tile, Error *error);

/* finisher.cu: a patch's way from the film to the host. */

/* A kernel that first runs inside a frame is loaded there, which waits for the whole device. This
 * also fails on a GPU that the build has no code for. */
bool finisher_load_kernel(Error *error);

/* Makes the streams that are missing, and their filters if `denoise` is set. The GPU's lock is
 * held. Loading cuFFT's kernels waits for the whole device. */
bool finisher_make_streams(Gpu *gpu, const TesseraSchedule *schedule, bool denoise, Error *error);
size_t finisher_bytes(const GpuFrame *frame);
void finisher_close(Gpu *gpu);

/* All of the tiles that `patch` needs have been submitted. */
bool finisher_submit(GpuFrame *frame, int queue, uint32_t spp, int patch, Error *error);

/* surface_layers.cu, apart since its kernel holds a tracer and is seldom loaded. */
bool surface_layers_launch(const FrameState *state, const DevelopTarget *target, Rect area,
                           cudaStream_t stream, Error *error);

/* background.cu: the pixels that get no rays. */
bool background_load_kernel(Error *error);
bool background_launch(const FrameState *state, cudaStream_t stream, Error *error);

/* lesson.cu: path guiding's rounds of learning. */
bool lesson_load_kernels(const GpuFrame *frame, Error *error);
bool lesson_run(GpuFrame *frame, const LessonPlan *plan, const TraceSettings *settings,
                Error *error);

/* parent_launcher.cu */
bool parent_launcher_begin_frame(GpuFrame *frame, Error *error);
void parent_launcher_end_frame(GpuFrame *frame);
void parent_launcher_start_pass(ParentLauncher *launcher);

/* Reports the tiles that have ended to the scheduler, and launches the next batch when it is due.
 * Never waits. `busy` is set while any tile is left. */
bool parent_launcher_step(GpuFrame *frame, const Pass *pass, bool *busy, Error *error);

/* pass.cu: the host threads that feed the streams. None of the frame's work is left on them when it
 * returns, even on failure. */
bool pass_run(GpuFrame *frame, const Pass *pass, Error *error);
