/* What the filter keeps of a patch and its halo. Coordinates are those of the full frame. */
#pragma once

#include "kernel/filter/sample.h"

enum {
    WINDOW_LEVELS = 4, /* Each has half the width and height of the last. */
};

/* The planes of slabs at full size, by what the steps between the layers find in them. */
typedef enum WindowSlot {
    SLOT_STATE,        /* Or the description, at first. */
    SLOT_CHOICES,      /* Or the review, between the stages. */
    SLOT_BLUR_CHOICES, /* At the end. */
    WINDOW_SLOTS,
} WindowSlot;

/* A sample, brought into range. Each part has a plane, so that a warp reads whole cache lines. */
typedef struct RawTexel {
    alignas(16) Rgb colour;
    float noise;
} RawTexel;

typedef struct AlbedoTexel {
    alignas(16) Rgb albedo;
    float direct;
} AlbedoTexel;

typedef struct ShapeTexel {
    alignas(16) Vec3 normal;
    float depth;
} ShapeTexel;

typedef struct EstimateTexel {
    alignas(16) Rgb light;
    float contrast; /* The difference in light that noise alone would explain. */
} EstimateTexel;

/* One block of a plane that is blurred. A real kernel keeps the parts of a complex number apart, so
 * these go through the transforms as one, laid out as KissFFT's and cuFFT's. */
typedef struct BlurTerms {
    alignas(8) float light;
    float guide;
} BlurTerms;

/* Its arrays are in the memory of one device. */
typedef struct DenoiseWindow {
    DenoiseJob job;
    const DenoiseWeights *weights;
    Rect area; /* Of each of the planes that follow. */
    RawTexel *raws;
    AlbedoTexel *albedos;
    ShapeTexel *shapes;
    EstimateTexel *estimates[2]; /* A stage starts from the second, and ends in the first. */
    Slab *slots[WINDOW_SLOTS];
    Slab *levels[WINDOW_LEVELS]; /* The start of each level's planes. */

    Rect blocks;   /* Those that are blurred. They lie at the start of the planes. */
    int blur_side; /* A power of two. */
    BlurTerms *blurs;
} DenoiseWindow;

INLINE int window_index(const DenoiseWindow *window, int x, int y) {
    return (int)rect_index(window->area, x, y);
}

INLINE int window_neighbour(const DenoiseWindow *window, int x, int y, int index, int stride) {
    const PixelPlace place = neighbour_within(window->area, x, y, index, stride);
    return window_index(window, place.x, place.y);
}

INLINE float window_spp(const DenoiseWindow *window, int x, int y) {
    return (float)film_pixel_spp(&window->job.film, window->job.spp, x, y);
}

/* Negative lobes of the pixel filter can push any mean out of range. */
INLINE void window_load(const DenoiseWindow *window, int x, int y) {
    const DenoiseSample sample = sample_read(&window->job, x, y);
    const float kept = light_kept(sample.colour);
    const RawTexel raw = {rgb_scale(sample.colour, kept), sample.noise * kept};
    const AlbedoTexel albedo = {rgb_saturate(sample.albedo),
                                max_float(rgb_mean(sample.direct), 0.0f)};
    const ShapeTexel shape = {
        vec3_min(vec3_max(sample.normal, vec3(-1.0f, -1.0f, -1.0f)), vec3(1.0f, 1.0f, 1.0f)),
        fabsf(sample.depth)};
    const int index = window_index(window, x, y);
    window->raws[index] = raw;
    window->albedos[index] = albedo;
    window->shapes[index] = shape;
}
