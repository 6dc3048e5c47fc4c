/* The trace kernels, as the tile pipeline sees them. */
#pragma once

#include <cuda_runtime.h>

#include "kernel/scene_view.h"
#include "kernel/trace_work.h"

enum {
    TRACE_MAX_SAMPLES = 1 << 30, /* Pixels times samples, in one launch. */
};

/* The samples of one launch: those of `whole`, or of a list of runs if there is one. */
typedef struct LaunchWork {
    TraceWork whole;
    const TraceRun *runs;
    uint32_t run_count;
    uint32_t sample_total;
} LaunchWork;

/* A kernel's one argument. Its warps take samples from `next_sample` until none is left, so any
 * grid of whole warps does all of the work, and gives the same film. */
typedef struct TraceLaunch {
    SceneView scene;
    TraceSettings settings;
    Film film;
    LaunchWork work;
    uint32_t *next_sample; /* Zero before the launch, and this launch's own. */
    void *scratch;         /* `scratch_per_thread` for the grid, and this launch's own. */
    TraceCounts *counts;   /* Added to. Launches may share it. */
} TraceLaunch;

typedef struct TraceKernel {
    void (*function)(TraceLaunch);
    const char *name;
    int default_block;
    /* Dynamic shared memory in bytes: what it runs best with, and what it can do with. */
    size_t shared_per_thread, least_shared_per_thread;
    size_t ample_shared; /* For a block. It takes more only to have its least. */
    size_t scratch_per_thread;
    /* A thread with fewer samples than this spends much of its time draining the last paths. */
    int efficient_samples_per_thread;
} TraceKernel;

/* Depends on the scene alone, so that the schedule cannot change the arithmetic. */
TraceKernel trace_kernel_select(const SceneView *scene);
