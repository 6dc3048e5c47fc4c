#include "parent_kernel.cuh"

#include "trace_rounds.cuh"
#include "trace_variants.cuh"

static __device__ uint64_t clock_nanoseconds(void) {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* Only the widest variant is built twice: relocatable code is slow to compile. */
static __global__ void __maxnreg__(trace_variants[VARIANT_ALL].registers)
    child_kernel(const __grid_constant__ TraceLaunch launch, ChildLaunch *child,
                 volatile ChildTimes *times) {
    if (threadIdx.x == 0 && atomicAdd(&child->blocks_started, 1) == 0) {
        times->start = clock_nanoseconds();
    }
    trace_rounds(FEATURES_ALL, &launch);
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence_system();
        if (atomicAdd(&child->blocks_ended, 1) == gridDim.x - 1) {
            __threadfence_system();
            times->end = clock_nanoseconds();
        }
    }
}

static __global__ void parent_kernel(const __grid_constant__ ParentLaunch parent) {
    parent.report->start = clock_nanoseconds();
    cudaStream_t streams[PARENT_MAX_STREAMS];
    cudaError_t result = cudaSuccess;
    int made = 0;
    while (result == cudaSuccess && made < parent.stream_count) {
        result = cudaStreamCreateWithFlags(&streams[made], cudaStreamNonBlocking);
        made += result == cudaSuccess;
    }
    TraceLaunch launch = parent.common;
    for (int i = 0; result == cudaSuccess && i < parent.child_count; i++) {
        ChildLaunch *child = &parent.children[i];
        launch.work = child->work;
        launch.next_sample = &child->next_sample;
        launch.scratch = child->scratch;
        child_kernel<<<child->blocks, parent.block, parent.shared_bytes, streams[child->stream]>>>(
            launch, child, &parent.report->children[i]);
        result = cudaGetLastError();
    }
    while (made > 0) {
        (void)cudaStreamDestroy(streams[--made]); /* What is queued on it still runs. */
    }
    parent.report->failure = result;
}

ParentKernel parent_kernel_functions(void) {
    return {(const void *)parent_kernel, (const void *)child_kernel};
}
