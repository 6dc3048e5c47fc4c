/* The networks' sizes, the layout of their weights, and the meaning of their outputs.
 * tools/denoiser/model.py is the definition, and fit.py writes weights.bin. */
#pragma once

#include <assert.h>

#include "kernel/filter/half.h"
#include "math/scalar.h"

enum {
    SLAB_CHANNELS = 32, /* Every layer reads and writes whole slabs. */
    LAYER_SIDE = 3,
    DENOISE_WEIGHT_BLOCKS = 70,
    DENOISE_BIAS_SLABS = 33,
    DENOISE_FITTED_SPP = 4096,

    DENOISE_NEIGHBOURS = 8,
    DENOISE_GATHERS = 3, /* In a stage. Each reaches twice as far as the last. */
    DENOISE_TRAITS = 4,
    REVIEW_STRIDE = 3,

    BLUR_LEVEL = 2, /* The wide blurs work on the means of blocks, as large as that level's. */
    BLUR_BLOCK = 1 << BLUR_LEVEL,
    BLUR_RADIUS = 9, /* In blocks. */
    SMOOTHING_HEADS = 5,
    RESTORING_HEAD = SMOOTHING_HEADS,
    BLUR_HEADS,
    BLUR_PLANES = 3 * BLUR_HEADS,
};

typedef struct GatherChoices {
    alignas(4) HalfBits scores[DENOISE_NEIGHBOURS];
    HalfBits sensitivity;
    HalfBits gloss; /* How little the light follows the albedo. */
} GatherChoices;

typedef struct StageChoices {
    GatherChoices gathers[DENOISE_GATHERS];
    HalfBits rawness, gain;
} StageChoices;

typedef struct BlurChoices {
    HalfBits offers[BLUR_HEADS], scores[SMOOTHING_HEADS];
    HalfBits sensitivity, restoration, strength, forecast;
} BlurChoices;

/* The first channels of a pixel's state: how suspect it is, and what pixels it is like. */
typedef struct PixelTraits {
    alignas(8) HalfBits suspicion;
    HalfBits likeness[DENOISE_TRAITS - 1];
} PixelTraits;

/* Some of one pixel's channels. */
typedef union Slab {
    alignas(16) HalfBits values[SLAB_CHANNELS];
    PixelTraits traits;
    StageChoices stage;
    BlurChoices blur;
} Slab;
static_assert(sizeof(Slab) == SLAB_CHANNELS * sizeof(HalfBits), "choices must fit a slab");

/* What one slab of a layer's input adds to one of its output: by row, column and output channel. */
typedef struct WeightBlock {
    Slab taps[LAYER_SIDE][LAYER_SIDE][SLAB_CHANNELS];
} WeightBlock;

/* The contents of weights.bin. Layers come in order, and their blocks by output and then input. */
typedef struct DenoiseWeights {
    WeightBlock blocks[DENOISE_WEIGHT_BLOCKS];
    Slab biases[DENOISE_BIAS_SLABS];
    HalfBits log_sigmas[BLUR_HEADS][2];   /* Across and down, in blocks. */
    HalfBits log_floors[SMOOTHING_HEADS]; /* Each head blurs light over (albedo + this). */
} DenoiseWeights;

/* Rises through 0 with slope 1, and stays between -1 and 1. */
INLINE float squash(float x) {
    return x / (1.0f + fabsf(x));
}

/* Likewise, but goes on rising as a logarithm. */
INLINE float log_compress(float x) {
    return copysignf(logf(1.0f + fabsf(x)), x);
}

INLINE float sigmoid(float x) {
    return 1.0f / (1.0f + expf(-x));
}

INLINE float bounded_exp(float score) {
    return expf(min_float(score, 12.0f));
}

/* What a squared relative difference in light is multiplied by, to give a doubt. It grows with the
 * samples, so real differences are blurred less and less, and the picture converges. */
INLINE float doubt_rate(HalfBits sensitivity, float spp) {
    return 0.1f * spp * expf(6.0f * squash(half_widen(sensitivity)));
}

INLINE float trusted_weight(float score, float doubt) {
    return bounded_exp(score) / square(1.0f + doubt);
}
