/* One pass on the GPU: the host threads that feed the trace and finish streams. */
#pragma once

#include "finisher.cuh"
#include "parent_launcher.cuh"
#include "tracer.cuh"

typedef struct Pipeline {
    int device;
    FrameState *frame;
    Tracer *tracer;
    Finisher *finisher;
    ParentLauncher *parent;
    cudaEvent_t origin; /* Spans count from it. */
} Pipeline;

/* Every stream is idle when it returns, even on failure. */
bool pipeline_run(const Pipeline *pipeline, const Pass *pass, Error *error);
