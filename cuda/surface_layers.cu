#include "gpu.cuh"

#include "check.cuh"
#include "kernel/film/develop_surface.h"
#include "pixel_grid.cuh"

static __global__ void surface_layers_kernel(const __grid_constant__ SceneView scene,
                                             const __grid_constant__ TraceSettings settings,
                                             const __grid_constant__ DevelopTarget target,
                                             Rect area) {
    int x, y;
    if (thread_pixel(area, &x, &y)) {
        develop_first_surface(&scene, &settings, &target, x, y);
    }
}

bool surface_layers_launch(const FrameState *state, const DevelopTarget *target, Rect area,
                           cudaStream_t stream, Error *error) {
    surface_layers_kernel<<<pixel_blocks(area), PIXEL_BLOCK, 0, stream>>>(
        state->scene, state->settings, *target, area);
    return cuda_check(cudaGetLastError(), "trace a tile's layers", error);
}
