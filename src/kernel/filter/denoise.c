#include "kernel/filter/denoise.h"

#include "base/memory.h"

static int windows_along(int length, int window_size) {
    const int core = window_size - 2 * DENOISE_HALO;
    return (length + core - 1) / core;
}

static int64_t pixels_transformed(int width, int height, int window_size) {
    return (int64_t)windows_along(width, window_size) * windows_along(height, window_size) *
           window_size * window_size;
}

Rect denoise_reach(Rect area, int frame_width, int frame_height) {
    const int left = clamp_int(area.x - DENOISE_HALO, 0, frame_width);
    const int top = clamp_int(area.y - DENOISE_HALO, 0, frame_height);
    const int right = clamp_int(area.x + area.width + DENOISE_HALO, 0, frame_width);
    const int bottom = clamp_int(area.y + area.height + DENOISE_HALO, 0, frame_height);
    return (Rect){left, top, right - left, bottom - top};
}

int denoise_window_size(int tile_width, int tile_height) {
    static const int sizes[] = {DENOISE_WINDOW_SMALL, DENOISE_WINDOW_MEDIUM, DENOISE_WINDOW_LARGE};
    int best = sizes[0];
    for (size_t i = 1; i < COUNT_OF(sizes); i++) {
        if (pixels_transformed(tile_width, tile_height, sizes[i]) <=
            pixels_transformed(tile_width, tile_height, best)) {
            best = sizes[i];
        }
    }
    return best;
}

int denoise_part_count(const DenoiseJob *job, int window_size) {
    return (job->film.matte ? DENOISE_SIGNALS : 1) * windows_along(job->area.width, window_size) *
           windows_along(job->area.height, window_size);
}

DenoiseJob denoise_part(const DenoiseJob *job, int window_size, int index) {
    const int core = window_size - 2 * DENOISE_HALO;
    const int columns = windows_along(job->area.width, window_size);
    const int x = index % columns * core;
    const int rows = windows_along(job->area.height, window_size);
    const int y = index / columns % rows * core;
    DenoiseJob part = *job;
    part.signal = (DenoiseSignal)(index / columns / rows);
    part.area = (Rect){job->area.x + x, job->area.y + y, clamp_int(job->area.width - x, 0, core),
                       clamp_int(job->area.height - y, 0, core)};
    part.output += (size_t)(part.signal * job->area.height + y) * job->output_stride + x;
    part.errors = job->errors ? job->errors + (size_t)y * job->output_stride + x : NULL;
    return part;
}
