/* A layer of the denoiser's networks, as loops that compilers make vector code of. */
#pragma once

#include "kernel/filter/steps.h"

enum {
    LAYER_ROW_TAPS = LAYER_SIDE * SLAB_CHANNELS,
};

/* As single floats, in the order of use. */
typedef struct WideWeights {
    alignas(64) float blocks[DENOISE_WEIGHT_BLOCKS][LAYER_SIDE][LAYER_ROW_TAPS][SLAB_CHANNELS];
    float biases[DENOISE_BIAS_SLABS][SLAB_CHANNELS];
} WideWeights;

void wide_weights_fill(WideWeights *wide, const DenoiseWeights *weights);

/* How many floats `scratch` must hold, for areas up to this wide. */
size_t layer_scratch_count(int width);

/* Writes `area` of the layer's output. */
void layer_run(const WideWeights *weights, const DenoiseLayer *layer, Rect area, float *scratch);
