/* A layer of the denoiser's networks, on tensor cores. */
#pragma once

#include <cuda_runtime.h>

#include "kernel/filter/steps.h"

/* CUDA loads a kernel when it is first used, and may wait for the whole device to do so. */
cudaError_t layer_load_kernels(void);

void layer_launch(const DenoiseWeights *weights, const DenoiseLayer *layer, Rect area,
                  cudaStream_t stream);
