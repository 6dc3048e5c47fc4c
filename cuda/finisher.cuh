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
    int device;
    int stream_count, streams_made;
    FinishStream streams[SCHEDULE_MAX_STREAMS];
    float *images; /* The frame's layers, on the device. */

    /* Plans can take longer than the scene, so a thread makes them. It alone writes these. */
    pthread_t planner;
    bool planning;
    int filters_wanted, filters_made;
    Error planner_error;
    bool planner_failed;
} Finisher;

/* Makes the streams that are missing, and starts on their filters if `denoise` is set. */
bool finisher_prepare(Finisher *finisher, int device, const Schedule *schedule, bool denoise,
                      Error *error);
void finisher_destroy(Finisher *finisher);

void finisher_take_memory(Finisher *finisher, const FrameState *frame, Arena *arena);
size_t finisher_filter_bytes(const Finisher *finisher, const FrameState *frame);

/* Sets `ready` if `stream` can take a patch now. Fails if its filter could not be made. */
bool finisher_poll(Finisher *finisher, int stream, const FrameState *frame, bool *ready,
                   Error *error);

bool finisher_submit(Finisher *finisher, int stream, const FrameState *frame, const Film *film,
                     uint32_t spp, int patch, Error *error);
