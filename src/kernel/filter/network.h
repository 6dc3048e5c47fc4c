/* The per-pixel networks: their sizes, their arithmetic and the layout of their weights.
 * tools/denoiser/model.py is the definition, and writes weights.h. */
#pragma once

#include <assert.h>

#include "math/scalar.h"

enum {
    DENOISE_STAGES = 5,
    DENOISE_HEADS = 8,  /* Weighted blurs of the light, in each stage. */
    DENOISE_PROBES = 3, /* Convolutions that tell the network about its surroundings. */
    DENOISE_STATE = 32, /* What the network remembers of a pixel from stage to stage. */
    DENOISE_HIDDEN = 48,
    DENOISE_FITTED_SPP = 1024,

    DENOISE_NEIGHBOURS = 8,
    DENOISE_KERNELS = DENOISE_HEADS + DENOISE_PROBES,
    DENOISE_CANDIDATES = DENOISE_HEADS + 2, /* With the estimate so far, and the raw pixel. */

    /* The sizes of the layers' inputs and outputs. */
    DESCRIPTION_SIZE = 16 + 4 * DENOISE_NEIGHBOURS,
    PROGRESS_SIZE = 3,
    SUMMARY_SIZE = DENOISE_STATE + PROGRESS_SIZE + 6,
    OFFER_SIZE = DENOISE_HEADS + 2 * DENOISE_PROBES + 2,
    EVIDENCE_SIZE = DENOISE_STATE + 3 * DENOISE_HEADS + 2 * DENOISE_PROBES + PROGRESS_SIZE,
    CHOICE_SIZE = DENOISE_CANDIDATES + DENOISE_HEADS + 1 + DENOISE_STATE,
    OUTLOOK_SIZE = DENOISE_STATE + PROGRESS_SIZE + 4,
    WIDEST_LAYER = CHOICE_SIZE > DENOISE_HIDDEN ? CHOICE_SIZE : DENOISE_HIDDEN,
};

/* A layer is a row of weights for each input, then a row of biases. Rows are padded with zeros to
 * whole vectors. */
#define LAYER_ROW(outputs) (((outputs) + 7) / 8 * 8)
#define LAYER_SIZE(inputs, outputs) (((inputs) + 1) * LAYER_ROW(outputs))
#define BLOCK_SIZE(inputs, outputs)                                                                \
    (LAYER_SIZE(inputs, DENOISE_HIDDEN) + LAYER_SIZE(DENOISE_HIDDEN, outputs))

/* The inputs and outputs of layers are unions of named parts and plain values. */
#define ASSERT_FULLY_NAMED(Union)                                                                  \
    static_assert(sizeof(((Union *)0)->named) == sizeof(((Union *)0)->values), #Union)

/* A Gaussian times a wave, cut to a disc. Lengths are in pixels. */
typedef struct KernelShape {
    float centre[2];
    float along[2], across[2]; /* The Gaussian's axes, each over its sigma. */
    float frequency[2];        /* 0 for a head. */
    float log_peak;            /* Makes the Gaussian sum to 1. */
} KernelShape;

typedef struct StageWeights {
    int radius;
    KernelShape kernels[DENOISE_KERNELS];
    float tint[DENOISE_HEADS]; /* Each head blurs light over (albedo + this). */
    float offer[LAYER_SIZE(SUMMARY_SIZE, OFFER_SIZE)];
    float choose[BLOCK_SIZE(EVIDENCE_SIZE, CHOICE_SIZE)];
} StageWeights;

/* Rises through 0 with slope 1, and stays between -1 and 1. */
INLINE float squash(float x) {
    return x / (1.0f + fabsf(x));
}

INLINE float sigmoid(float x) {
    return 1.0f / (1.0f + expf(-x));
}

/* Unrolled on the GPU, every weight becomes a constant in a multiply-add. C compilers vectorise
 * the plain loops better. */
#ifdef __CUDACC__
#define LAYER_UNROLL UNROLL
#else
#define LAYER_UNROLL
#endif

/* Adds to `outputs`. */
INLINE void layer_apply(const float *weights, const float *inputs, int input_count, float *outputs,
                        int output_count) {
    const int row = LAYER_ROW(output_count);
    float sums[LAYER_ROW(WIDEST_LAYER)];
    LAYER_UNROLL
    for (int j = 0; j < row; j++) {
        sums[j] = weights[input_count * row + j] + (j < output_count ? outputs[j] : 0.0f);
    }
    LAYER_UNROLL
    for (int i = 0; i < input_count; i++) {
        LAYER_UNROLL
        for (int j = 0; j < row; j++) {
            sums[j] = fmaf(weights[i * row + j], inputs[i], sums[j]);
        }
    }
    memcpy(outputs, sums, output_count * sizeof(float));
}

/* Two layers with a rectifier between them. Adds to `outputs`. */
INLINE void block_apply(const float *weights, const float *inputs, int input_count, float *outputs,
                        int output_count) {
    float hidden[DENOISE_HIDDEN] = {0};
    layer_apply(weights, inputs, input_count, hidden, DENOISE_HIDDEN);
    UNROLL
    for (int i = 0; i < DENOISE_HIDDEN; i++) {
        hidden[i] = max_float(hidden[i], 0.0f);
    }
    const int first_size = LAYER_SIZE(input_count, DENOISE_HIDDEN);
    layer_apply(&weights[first_size], hidden, DENOISE_HIDDEN, outputs, output_count);
}
