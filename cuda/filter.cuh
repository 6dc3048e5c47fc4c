/* The denoiser on a GPU, with batched cuFFT transforms for its wide convolutions. */
#pragma once

#include <cuda_runtime.h>

#include "base/error.h"
#include "kernel/filter/denoise.h"

/* The weights, an FFT plan and a work area. Any threads and streams may share it: their jobs take
 * turns, and one patch is enough to fill the card. */
typedef struct CudaFilter CudaFilter;

/* For the current device, and patches of up to `patch_side` pixels each way. It needs no scene, and
 * is set up on `stream`. The first call loads cuFFT, so a run that makes none never does. */
CudaFilter *cuda_filter_create(int patch_side, cudaStream_t stream, Error *error);

/* Accepts NULL. Its jobs must have ended. */
void cuda_filter_destroy(CudaFilter *filter);

/* The device memory that one filter takes. */
size_t cuda_filter_bytes(int patch_side);

/* With no allocation and no wait. */
bool cuda_filter_enqueue(CudaFilter *filter, const DenoiseJob *job, cudaStream_t stream,
                         Error *error);
