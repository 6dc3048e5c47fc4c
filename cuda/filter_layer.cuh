/* A layer of the denoiser's networks, on tensor cores. */
#pragma once

#include <cuda_runtime.h>

#include "kernel/filter/steps.h"

cudaError_t layer_load_kernels(void);

/* Writes `area` of the layer's output. The caller checks the launch. */
void layer_launch(const DenoiseWeights *weights, const DenoiseLayer *layer, Rect area,
                  cudaStream_t stream);
