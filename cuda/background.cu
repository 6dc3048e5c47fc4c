#include "gpu.cuh"

#include "check.cuh"
#include "kernel/path/path_background.h"
#include "pixel_grid.cuh"
#include "trace_warp.cuh"

enum {
    /* From this many samples on a pixel gets a whole warp, which adds to it as one. */
    SAMPLES_FOR_A_WARP = 16
};

static __global__ void background_kernel(const __grid_constant__ TraceLaunch launch,
                                         const __grid_constant__ BackgroundWork work,
                                         uint32_t lanes) {
    if (!work.is_only_counted) {
        block_copy_pixel_filter(&launch.settings);
        __syncthreads();
    }
    const PathContext context = launch_context(&launch);
    const Rect area = launch.film.area;
    const int end = min((int)(blockIdx.x + 1) * PIXEL_BLOCK, area.width * area.height);
    for (int pixel = blockIdx.x * PIXEL_BLOCK + threadIdx.x / lanes; pixel < end;
         pixel += PIXEL_BLOCK / lanes) {
        background_add_pixel(&context, block_pixel_filter(), &work, area.x + pixel % area.width,
                             area.y + pixel / area.width, threadIdx.x % lanes, lanes);
    }
}

bool background_load_kernel(Error *error) {
    cudaFuncAttributes attributes;
    return cuda_check(cudaFuncGetAttributes(&attributes, background_kernel), "load its kernels",
                      error);
}

bool background_launch(const FrameState *state, cudaStream_t stream, Error *error) {
    const BackgroundWork *work = &state->background;
    const bool is_crowded =
        !work->is_only_counted && !state->film.cells && work->sample_count >= SAMPLES_FOR_A_WARP;
    background_kernel<<<pixel_blocks(state->film.area), PIXEL_BLOCK, 0, stream>>>(
        tracer_common_launch(state), *work, is_crowded ? WARP : 1);
    return cuda_check(cudaGetLastError(), "draw the background", error);
}
