/* The per-pixel networks: their sizes, their arithmetic and the layout of their weights.
 * tools/denoiser/model.py is the definition, and writes weights.h. */
#pragma once

#include "transport/scalar.h"

enum {
    DENOISE_STAGES = 4,
    DENOISE_HEADS = 8,  /* Weighted blurs of the light, in each stage. */
    DENOISE_PROBES = 8, /* Convolutions that tell the network about its surroundings. */
    DENOISE_STATE = 32, /* What the network remembers of a pixel from stage to stage. */
    DENOISE_HIDDEN = 48,
    DENOISE_FITTED_SPP = 1024,

    DENOISE_NEIGHBOURS = 8,
    DENOISE_KERNELS = DENOISE_HEADS + DENOISE_PROBES,
    DENOISE_CANDIDATES = DENOISE_HEADS + 2, /* With the estimate so far, and the raw pixel. */

    /* The sizes of the layers' inputs and outputs. */
    DESCRIPTION_SIZE = 16 + 4 * DENOISE_NEIGHBOURS,
    SUMMARY_SIZE = DENOISE_STATE + 8,
    OFFER_SIZE = DENOISE_HEADS + 2 * DENOISE_PROBES + 2,
    EVIDENCE_SIZE = DENOISE_STATE + 3 * DENOISE_HEADS + 2 * DENOISE_PROBES + 2,
    CHOICE_SIZE = DENOISE_CANDIDATES + 1 + DENOISE_STATE,
};

/* A layer is a row of weights for each input, then a row of biases. */
#define LAYER_SIZE(inputs, outputs) (((inputs) + 1) * (outputs))
#define BLOCK_SIZE(inputs, outputs)                                                                \
    (LAYER_SIZE(inputs, DENOISE_HIDDEN) + LAYER_SIZE(DENOISE_HIDDEN, outputs))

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

/* Unrolled on the GPU, every weight becomes a constant in a multiply-add. */
INLINE void layer_apply(const float *weights, const float *inputs, int input_count, float *outputs,
                        int output_count) {
    memcpy(outputs, &weights[(size_t)input_count * output_count], output_count * sizeof(float));
    UNROLL
    for (int i = 0; i < input_count; i++) {
        UNROLL
        for (int j = 0; j < output_count; j++) {
            outputs[j] = fmaf(weights[i * output_count + j], inputs[i], outputs[j]);
        }
    }
}

/* Two layers with a rectifier between them. */
INLINE void block_apply(const float *weights, const float *inputs, int input_count, float *outputs,
                        int output_count) {
    float hidden[DENOISE_HIDDEN];
    layer_apply(weights, inputs, input_count, hidden, DENOISE_HIDDEN);
    UNROLL
    for (int i = 0; i < DENOISE_HIDDEN; i++) {
        hidden[i] = max_float(hidden[i], 0.0f);
    }
    layer_apply(&weights[LAYER_SIZE((size_t)input_count, DENOISE_HIDDEN)], hidden, DENOISE_HIDDEN,
                outputs, output_count);
}
