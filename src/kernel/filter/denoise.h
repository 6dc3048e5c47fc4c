/* What both devices' filters ask of a schedule. docs/denoiser.md describes the method.
 *
 * A filter works in a square window of fixed size: a core that it finishes, and a halo on every
 * side that it only reads. A pixel's result depends on the film within the halo of it and, but
 * for rounding, on nothing else, so neither tiles nor a crop show. */
#pragma once

#include "kernel/film/film_types.h"
#include "math/rgb.h"

#ifdef __cplusplus
extern "C" {
#endif

#define DENOISE_DARK 0.01f /* Differences in light dimmer than this matter less and less. */

enum {
    DENOISE_HALO = 32,
    /* cuFFT compiles code for each new size, so there are few. */
    DENOISE_WINDOW_SMALL = 128,
    DENOISE_WINDOW_MEDIUM = 256,
    DENOISE_WINDOW_LARGE = 512,
    /* Tiles whose sides are multiples of these fill their windows. */
    DENOISE_CORE_SMALL = DENOISE_WINDOW_SMALL - 2 * DENOISE_HALO,
    DENOISE_CORE_MEDIUM = DENOISE_WINDOW_MEDIUM - 2 * DENOISE_HALO,
    DENOISE_CORE_LARGE = DENOISE_WINDOW_LARGE - 2 * DENOISE_HALO,
};

/* The pictures in a film, which are filtered one after the other in the same way. */
typedef enum DenoiseSignal {
    DENOISE_COLOUR,
    DENOISE_MATTE, /* If the film has one: see `matte_picture`. */
    DENOISE_SIGNALS,
} DenoiseSignal;

enum {
    /* For each pixel of a job: its signals and its error. */
    DENOISE_OUTPUT_BYTES = DENOISE_SIGNALS * sizeof(Rgb) + sizeof(float)
};

/* One rectangle to filter. Its pointers are into the memory of the filter's device. */
typedef struct DenoiseJob {
    Film film;                     /* With guides. Only `denoise_reach` of it is read. */
    int frame_width, frame_height; /* Of the full frame, at whose border the film is mirrored. */
    uint32_t spp;                  /* The film holds samples 0 to this. */
    float white;                   /* The frame's typical bright value; above 0. */
    Rect area;                     /* Of any size. */
    /* Receives the finished pixels of `area`, with direct light, from its top left; and in as many
     * rows below them, the matte. */
    Rgb *output;
    int output_stride;    /* Pixels from one row to the next. */
    DenoiseSignal signal; /* Of a part. */
    /* If not NULL, receives for each pixel of the colour the expected (x - r)^2 / (r^2 + 0.01), as
     * a mean of its channels and in units of `white`. It has the same stride. */
    float *errors;
} DenoiseJob;

/* The pixels that must be traced before `area` is filtered: it and its halo, within the frame. */
Rect denoise_reach(Rect area, int frame_width, int frame_height);

/* The window that filters tiles of this size with the least work. */
int denoise_window_size(int tile_width, int tile_height);

/* A job is done in parts that each hold one signal, and fit one window's core. */
int denoise_part_count(const DenoiseJob *job, int window_size);
DenoiseJob denoise_part(const DenoiseJob *job, int window_size, int index);

#ifdef __cplusplus
}
#endif
