#include "trace_variants.cuh"

enum {
    MULTIPROCESSOR_REGISTERS = 65536,
    BLOCK_STEP = 4 * WARP, /* Registers are shared out among four schedulers. */
};

template <int variant>
static __global__ void TRACE_BOUNDS(variant)
    trace_kernel(const __grid_constant__ TraceLaunch launch) {
    trace_body<variant>(&launch);
}

TraceKernel trace_kernel_select(const SceneView *scene) {
    void (*const kernels[])(TraceLaunch) = TRACE_INSTANCES(trace_kernel);
    static_assert(sizeof kernels / sizeof *kernels ==
                  sizeof trace_variants / sizeof *trace_variants);
    const int index = trace_variant_index(scene);
    return {
        .function = kernels[index],
        .name = trace_variants[index].name,
        /* A whole multiprocessor, so that all of its warps shade in step. */
        .default_block =
            MULTIPROCESSOR_REGISTERS / trace_variants[index].registers / BLOCK_STEP * BLOCK_STEP,
        .max_block = 1024,
        .shared_per_thread = POOL_MOST_SLOTS * POOL_SHARED_PER_SLOT,
        .least_shared_per_thread = POOL_FEWEST_SLOTS * POOL_SHARED_PER_SLOT,
        .scratch_per_thread = POOL_SCRATCH_PER_THREAD,
        .efficient_samples_per_thread = 32 * POOL_MOST_SLOTS,
    };
}
