/* The lesson kernel of the variant that LESSON_VARIANT names. */
#include "kernel/guiding/lesson_trace.h"
#include "lesson_kernel.cuh"
#include "trace_warp.cuh"

static __global__ void __launch_bounds__(LESSON_BLOCK, 1)
    lesson_kernel(const __grid_constant__ LessonLaunch launch) {
    constexpr Features features = trace_variants[LESSON_VARIANT].features;
    block_copy_pixel_filter(&launch.settings);
    __syncthreads();
    /* Warps are numbered across the blocks, so that a short round has every multiprocessor. */
    const uint32_t warp = threadIdx.x / WARP * gridDim.x + blockIdx.x;
    LessonWalker walker = lesson_walker_make(warp * WARP + warp_lane(), gridDim.x * blockDim.x);
    LessonVertex vertices[LESSON_VERTICES];
    while (__any_sync(ALL_LANES, walker.number < 2 * launch.lesson.pairs)) {
        if (walker.number < 2 * launch.lesson.pairs) {
            lesson_walker_advance(features, &launch.scene, &launch.settings,
                                  &block_pixel_filter()[0], &block_pixel_filter()[1],
                                  &launch.lesson, &walker, vertices);
        }
    }
    UNROLL
    for (int i = 0; i < TOTAL_COUNT; i++) {
        int64_t sum = walker.totals[i];
        for (int lanes = WARP / 2; lanes > 0; lanes /= 2) {
            sum += __shfl_down_sync(ALL_LANES, sum, lanes);
        }
        if (warp_lane() == 0) {
            shared_add(&launch.lesson.tally->totals[i], sum);
        }
    }
}

template <> LessonFunction lesson_variant_function<LESSON_VARIANT>(void) {
    return lesson_kernel;
}
