#include "trace_variants.cuh"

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
    const bool pooled = trace_variants[index].pooled;
    return {
        .function = kernels[index],
        .name = trace_variants[index].name,
        .default_block = TRACE_BLOCK,
        .max_block = 1024,
        .shared_per_thread = pooled ? sizeof(PoolIndex) / WARP : 0,
        .scratch_per_thread = pooled ? sizeof(PoolStore) / WARP : 0,
        .efficient_samples_per_thread = pooled ? 32 * POOL_SIZE / WARP : 32,
    };
}
