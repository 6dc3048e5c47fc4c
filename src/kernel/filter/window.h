/* The filter's steps, one pixel of a window at a time. Each device runs them over the window:
 *
 *     window_load, window_step 0, convolve for stage 0, window_step 1, ... window_step STAGES
 *
 * Every convolution uses up some of the halo, so each step has fewer pixels to work on. */
#pragma once

#include "kernel/filter/forecast.h"
#include "kernel/filter/weights.h"

/* A DenoisePixel is stored in slices, a plane for each, so that a warp reads whole cache lines. */
typedef struct PixelSlice {
    alignas(16) float values[4];
} PixelSlice;

enum {
    PIXEL_SLICES = (sizeof(DenoisePixel) + sizeof(PixelSlice) - 1) / sizeof(PixelSlice)
};

typedef union SlicedPixel {
    DenoisePixel whole;
    PixelSlice slices[PIXEL_SLICES];
} SlicedPixel;

/* Its arrays are rows of `size` pixels, in the memory of one device. */
typedef struct DenoiseWindow {
    DenoiseJob job; /* One that fits the core. */
    int size;
    DenoiseSample *samples;
    PixelSlice *slices;
    Complex *planes;
    size_t plane_stride; /* Of both. */
} DenoiseWindow;

/* The job's area with `margin` pixels round it, in the window. */
INLINE Rect window_area(const DenoiseWindow *window, int margin) {
    const Rect area = {DENOISE_HALO - margin, DENOISE_HALO - margin,
                       window->job.area.width + 2 * margin, window->job.area.height + 2 * margin};
    return area;
}

/* The pixels of a step that the result depends on. */
INLINE Rect window_step_area(const DenoiseWindow *window, int step) {
    int margin = 0;
    for (int stage = step; stage < DENOISE_STAGES; stage++) {
        margin += stage_weights[stage].radius;
    }
    return window_area(window, margin);
}

/* A frame may be narrower than the halo, and is then mirrored many times. */
INLINE int mirror(int index, int length) {
    const int folded = (index < 0 ? -1 - index : index) % (2 * length);
    return folded < length ? folded : 2 * length - 1 - folded;
}

INLINE void window_load(const DenoiseWindow *window, int x, int y) {
    const DenoiseJob *job = &window->job;
    if (rect_holds(window_area(window, DENOISE_HALO), x, y)) {
        window->samples[y * window->size + x] =
            sample_read(job, mirror(job->area.x + x - DENOISE_HALO, job->frame_width),
                        mirror(job->area.y + y - DENOISE_HALO, job->frame_height));
    }
}

INLINE uint32_t window_spp(const DenoiseWindow *window, int index) {
    const DenoiseJob *job = &window->job;
    if (!job->film.cells) {
        return job->spp;
    }
    return film_pixel_spp(
        &job->film, job->spp,
        mirror(job->area.x + index % window->size - DENOISE_HALO, job->frame_width),
        mirror(job->area.y + index / window->size - DENOISE_HALO, job->frame_height));
}

INLINE float window_known_spp(const DenoiseWindow *window, int index) {
    return min_float((float)window_spp(window, index), DENOISE_FITTED_SPP);
}

INLINE DenoisePixel window_begin_pixel(const DenoiseWindow *window, int index) {
    const DenoiseSample *sample = &window->samples[index];
    DenoisePixel pixel;
    memset(&pixel, 0, sizeof pixel);
    const Description description =
        describe(sample, window->size, window_known_spp(window, index), &pixel.contrast);
    pixel.raw = pixel.estimate = sample_bounded(*sample).colour;
    pixel.albedo = rgb_saturate(sample->albedo);
    pixel.normal = description.named.normal;
    block_apply(encode_weights, description.values, DESCRIPTION_SIZE, pixel.state, DENOISE_STATE);
    return pixel;
}

INLINE DenoisePixel window_resume_pixel(const DenoiseWindow *window, int stage, int index) {
    StagePlanes sums;
    UNROLL
    for (int plane = 0; plane < DENOISE_PLANES; plane++) {
        sums.values[plane] = window->planes[plane * window->plane_stride + index];
    }
    SlicedPixel pixel;
    UNROLL
    for (int slice = 0; slice < PIXEL_SLICES; slice++) {
        pixel.slices[slice] = window->slices[slice * window->plane_stride + index];
    }
    stage_choose(&stage_weights[stage], &pixel.whole, &sums,
                 sqrtf(window_known_spp(window, index)));
    return pixel.whole;
}

INLINE void window_store_pixel(const DenoiseWindow *window, int index, const DenoisePixel *pixel) {
    const SlicedPixel sliced = {*pixel};
    UNROLL
    for (int slice = 0; slice < PIXEL_SLICES; slice++) {
        window->slices[slice * window->plane_stride + index] = sliced.slices[slice];
    }
}

INLINE void window_store_planes(const DenoiseWindow *window, int index, const StagePlanes *planes) {
    UNROLL
    for (int plane = 0; plane < DENOISE_PLANES; plane++) {
        window->planes[plane * window->plane_stride + index] = planes->values[plane];
    }
}

/* Pure background takes no light from its neighbours. Past the sample counts that were fitted the
 * filter fades, so that its bias falls as fast as the noise. */
INLINE float window_strength(const DenoiseWindow *window, int index) {
    const DenoiseSample *sample = &window->samples[index];
    const bool only_background = sample->depth == 0.0f && rgb_mean(sample->direct) > 0.0f;
    return only_background
               ? 0.0f
               : sqrtf(window_known_spp(window, index) / (float)window_spp(window, index));
}

/* As the filter fades, the raw pixel's noise comes back. */
INLINE float window_error(const DenoiseWindow *window, int index, const DenoisePixel *pixel,
                          Rgb scattered) {
    const DenoiseSample *sample = &window->samples[index];
    const float spp = window_known_spp(window, index);
    const float filtered = forecast_error(forecast_weights, pixel, sample, window->size, spp);
    const float light = max_float(rgb_mean(rgb_add(scattered, sample->direct)), 0.0f);
    const float raw = square(sample_bounded(*sample).noise) / (square(light) + DENOISE_DARK);
    const float faded = 1.0f - sqrtf(spp / (float)window_spp(window, index));
    return fmaf(square(faded), raw - filtered, filtered);
}

/* `x` and `y` are in the job's area. */
INLINE void window_finish_pixel(const DenoiseWindow *window, const DenoisePixel *pixel, int x,
                                int y) {
    const DenoiseJob *job = &window->job;
    const int index = (y + DENOISE_HALO) * window->size + x + DENOISE_HALO;
    const DenoiseSample *sample = &window->samples[index];
    const Rgb filtered = rgb_lerp(pixel->raw, pixel->estimate, window_strength(window, index));
    const Rgb scattered =
        rgb_add(filtered, sample_excess(sample, window->size, window_spp(window, index)));
    job->output[(size_t)y * job->output_stride + x] =
        sample_compose(job, job->area.x + x, job->area.y + y, scattered);
    if (job->errors && job->signal == DENOISE_COLOUR) {
        job->errors[(size_t)y * job->output_stride + x] =
            window_error(window, index, pixel, scattered);
    }
}

/* Ends the stage before `step`, and begins the one of that number. */
INLINE void window_step(const DenoiseWindow *window, int step, int x, int y) {
    const int index = y * window->size + x;
    StagePlanes planes;
    if (rect_holds(window_step_area(window, step), x, y)) {
        DenoisePixel pixel = step == 0 ? window_begin_pixel(window, index)
                                       : window_resume_pixel(window, step - 1, index);
        if (step == DENOISE_STAGES) {
            window_finish_pixel(window, &pixel, x - DENOISE_HALO, y - DENOISE_HALO);
            return;
        }
        planes = stage_offer(&stage_weights[step], &pixel, sqrtf(window_known_spp(window, index)));
        window_store_pixel(window, index, &pixel);
    } else {
        /* Whatever was left here would reach the result through the transforms' rounding. */
        memset(&planes, 0, sizeof planes);
    }
    if (step < DENOISE_STAGES) {
        window_store_planes(window, index, &planes);
    }
}
