/* The streams that finish patches: filter, develop, and copy to pinned memory. */
#pragma once

#include "arena.cuh"
#include "filter.cuh"
#include "lane.cuh"

typedef struct FinishStream {
    Lane lane;
    CudaFilter *filter;
    Rgb *filtered; /* One patch. */
} FinishStream;

/* Starts zeroed. Streams and their filters are kept from frame to frame. */
typedef struct Finisher {
    int stream_count, streams_made;
    FinishStream streams[SCHEDULE_MAX_STREAMS];
    float *images; /* The frame's layers, on the device. */
} Finisher;

/* Makes the streams that are missing, and their filters if `denoise` is set. This cannot go on
 * beside tracing: loading cuFFT's kernels waits for the whole device. */
bool finisher_prepare(Finisher *finisher, const Schedule *schedule, bool denoise, Error *error);
void finisher_destroy(Finisher *finisher);

void finisher_take_memory(Finisher *finisher, const FrameState *frame, Arena *arena);
size_t finisher_filter_bytes(const Finisher *finisher, const FrameState *frame);

bool finisher_submit(Finisher *finisher, int stream, const FrameState *frame, const Film *film,
                     uint32_t spp, int patch, Error *error);
