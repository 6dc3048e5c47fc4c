/* What both devices' filters ask of a schedule. docs/denoiser.md describes the method.
 *
 * A filter works in a window: a patch that it finishes, and a halo round it that it only reads. A
 * pixel's result depends on the film within the halo of it and, but for the rounding of the
 * transforms, on nothing else, so neither tiles nor a crop show. */
#pragma once

#include "kernel/film/film_types.h"
#include "math/rgb.h"

#define DENOISE_DARK 0.01f /* Differences in light dimmer than this matter less and less. */

enum {
    DENOISE_HALO = 114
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

/* One patch to filter. Its pointers are into the memory of the filter's device. */
typedef struct DenoiseJob {
    Film film;    /* With guides. The picture seems to end where it does. */
    uint32_t spp; /* The film holds samples 0 to this. */
    float white;  /* The frame's typical bright value; above 0. */
    Rect area;    /* Within the film, and no larger than the filter was made for. */
    /* Receives the finished pixels of `area` in rows, with direct light; and then the matte's. */
    Rgb *output;
    /* If not NULL, receives for each pixel of the colour the expected (x - r)^2 / (r^2 + 0.01), as
     * a mean of its channels and in units of `white`. */
    float *errors;
    DenoiseSignal signal; /* The one that the filter is working on. */
} DenoiseJob;

static inline int denoise_signal_count(const DenoiseJob *job) {
    return job->film.matte ? DENOISE_SIGNALS : 1;
}
