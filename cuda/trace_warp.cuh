/* What a warp does together, and how a launch numbers its samples. */
#pragma once

#include "kernel/path/path_advance.h"
#include "trace.cuh"

enum {
    WARP = 32
};

#define ALL_LANES 0xffffffffU

INLINE uint32_t warp_lane(void) {
    return threadIdx.x % WARP;
}

/* How many of `lanes` come before this one. */
INLINE uint32_t warp_rank(uint32_t lanes) {
    return bits_count(lanes & ((1U << warp_lane()) - 1));
}

INLINE PathContext launch_context(const TraceLaunch *launch) {
    return {&launch->scene, &launch->settings, &launch->film, launch->counts, NULL};
}

/* Takes `count` numbers from a counter for the whole warp, and returns the first. */
INLINE uint32_t warp_claim(uint32_t *counter, uint32_t count) {
    const uint32_t first = warp_lane() == 0 ? atomicAdd(counter, count) : 0;
    return __shfl_sync(ALL_LANES, first, 0);
}

/* Lanes read the filter's tables at random, which in the launch's constant memory they would do
 * one after another. */
INLINE PixelFilterAxis *block_pixel_filter(void) {
    __shared__ PixelFilterAxis axes[2];
    return axes;
}

/* The whole block calls this, and then synchronises. */
INLINE void block_copy_pixel_filter(const TraceSettings *settings) {
    for (uint32_t i = threadIdx.x; i < sizeof(PixelFilterAxis) / sizeof(uint32_t);
         i += blockDim.x) {
        ((uint32_t *)&block_pixel_filter()[0])[i] = ((const uint32_t *)&settings->filter_x)[i];
        ((uint32_t *)&block_pixel_filter()[1])[i] = ((const uint32_t *)&settings->filter_y)[i];
    }
}

/* The work that holds sample `number`, which then counts from that work's start. */
INLINE TraceWork launch_find_work(const LaunchWork *work, uint32_t *number) {
    if (!work->runs) {
        return work->whole;
    }
    const TraceRun *run = work->runs;
    const uint32_t first = run->samples_before;
    for (uint32_t left = work->run_count; left > 1; left -= left / 2) {
        run += run[left / 2].samples_before - first <= *number ? left / 2 : 0;
    }
    *number -= run->samples_before - first;
    return run->work;
}

/* A pixel's samples are numbered together, so that a warp's camera rays travel as one. */
INLINE Path launch_begin_path(Features features, const TraceLaunch *launch, uint32_t number) {
    const TraceWork work = launch_find_work(&launch->work, &number);
    const uint32_t place = number / work.sample_count;
    const uint32_t width = work.area.width;
    const PathContext context = launch_context(launch);
    return path_begin(features, &context, &block_pixel_filter()[0], &block_pixel_filter()[1],
                      pixel_pack(work.area.x + place % width, work.area.y + place / width),
                      work.first_sample + number % work.sample_count);
}
