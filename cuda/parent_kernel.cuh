/* The kernels of `--launch device`: a parent that launches tiles into device-side streams.
 *
 * They need relocatable device code and the device runtime, so they are a module of their own,
 * which the other modes never load. */
#pragma once

#include "trace.cuh"

enum {
    PARENT_MAX_CHILDREN = 1024, /* Half of the launches that the runtime lets wait at once. */
    PARENT_MAX_STREAMS = 64,
};

typedef struct ChildLaunch {
    LaunchWork work;
    void *scratch;
    int blocks, stream;
    uint32_t next_sample, blocks_started, blocks_ended; /* Zero before the launch. */
} ChildLaunch;

/* Nanoseconds of the GPU's clock. `end` is written once all that the child added is in the film. */
typedef struct ChildTimes {
    uint64_t start, end;
} ChildTimes;

/* In mapped host memory, and zero before the launch. Host events cannot follow device-side
 * streams, so the host reads this while the kernels run. */
typedef struct ParentReport {
    uint64_t start;
    cudaError_t failure;
    ChildTimes children[PARENT_MAX_CHILDREN];
} ParentReport;

typedef struct ParentLaunch {
    TraceLaunch common; /* But for its work, counter and scratch. */
    ChildLaunch *children;
    volatile ParentReport *report;
    int child_count, stream_count, block;
    size_t shared_bytes;
} ParentLaunch;

typedef struct ParentKernel {
    const void *parent; /* Takes a ParentLaunch, and one thread. */
    const void *child;  /* The same bits as any variant gives. */
} ParentKernel;

ParentKernel parent_kernel_functions(void);
