#include "trace_pool.cuh"
#include "trace_variants.cuh"

enum {
    MULTIPROCESSOR_REGISTERS = 65536,
    /* Shared memory is taken from the L1 cache in steps, and the next costs more than it gives. */
    AMPLE_SHARED_BYTES = 160 << 10,
    BLOCK_STEP = 4 * WARP, /* Registers are shared out among four schedulers. */
};

TraceKernel trace_kernel_select(const SceneView *scene) {
    const TraceFunction functions[] = {
        trace_variant_function<VARIANT_SIMPLE>(),       trace_variant_function<VARIANT_COMMON>(),
        trace_variant_function<VARIANT_MODEL>(),        trace_variant_function<VARIANT_WIDE>(),
        trace_variant_function<VARIANT_MODEL_WIDE>(),   trace_variant_function<VARIANT_PBRT>(),
        trace_variant_function<VARIANT_MIXED>(),        trace_variant_function<VARIANT_VOLUME>(),
        trace_variant_function<VARIANT_HAIR>(),         trace_variant_function<VARIANT_GUIDED>(),
        trace_variant_function<VARIANT_GUIDED_MIXED>(), trace_variant_function<VARIANT_ALL>()};
    static_assert(sizeof functions / sizeof *functions == VARIANT_COUNT);
    int index = 0;
    while (scene->features & ~trace_variants[index].features) {
        index++;
    }
    return {
        .function = functions[index],
        .name = trace_variants[index].name,
        /* A whole multiprocessor, so that all of its warps shade in step. */
        .default_block =
            MULTIPROCESSOR_REGISTERS / trace_variants[index].registers / BLOCK_STEP * BLOCK_STEP,
        .shared_per_thread = POOL_MOST_SLOTS * POOL_SHARED_PER_SLOT,
        .least_shared_per_thread = POOL_FEWEST_SLOTS * POOL_SHARED_PER_SLOT,
        .ample_shared = AMPLE_SHARED_BYTES,
        .scratch_per_thread = POOL_SCRATCH_PER_THREAD,
        .efficient_samples_per_thread = 32 * POOL_MOST_SLOTS,
    };
}
