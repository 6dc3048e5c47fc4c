/* The trace streams, and the launches that put a tile on one. */
#pragma once

#include "arena.cuh"
#include "device/schedule.h"
#include "lane.cuh"
#include "trace.cuh"

typedef struct TraceStream {
    Lane lane;
    void *scratch;
    uint32_t *counters; /* A bank of them, so that a launch seldom has to clear its own. */
    unsigned counters_used;
} TraceStream;

/* Starts zeroed. Streams are kept from frame to frame. */
typedef struct Tracer {
    TraceKernel kernel;
    const void *function; /* The kernel's, or its twin that the device launches. */
    GpuCapacity capacity;
    double occupancy;
    TraceLaunch launch; /* What the frame's launches have in common. */

    int stream_count, streams_made;
    TraceStream streams[SCHEDULE_MAX_STREAMS];
} Tracer;

/* A tile's samples may take several launches. */
typedef struct TileLaunch {
    TraceWork work;
    int blocks;
} TileLaunch;

bool tracer_make_streams(Tracer *tracer, int count, Error *error);
void tracer_destroy(Tracer *tracer);

/* Asks the occupancy API what the card holds of `function`. A `block` of 0 takes the kernel's. */
bool tracer_set_kernel(Tracer *tracer, TraceKernel kernel, const void *function, int block,
                       const DeviceInfo *device, Error *error);

bool tracer_begin_frame(Tracer *tracer, FrameState *frame, Error *error);

/* The counters must be cleared before the first pass. */
void tracer_take_scratch(Tracer *tracer, const FrameState *frame, Arena *arena);
void tracer_take_counters(Tracer *tracer, const FrameState *frame, Arena *arena);

/* The launch that follows the first `done` of the pass's samples. Counts it in the result. */
TileLaunch tracer_next_launch(const Tracer *tracer, FrameState *frame, const Pass *pass, int tile,
                              uint32_t done);

bool tracer_submit(Tracer *tracer, int stream, FrameState *frame, const Pass *pass, int tile,
                   Error *error);

/* Makes `stream` wait for the tiles that `patch` needs, all of which have been submitted. */
bool tracer_hold_back(const Tracer *tracer, const TilePlan *plan, int patch, cudaStream_t stream,
                      Error *error);
