/* The denoiser on one CUDA stream, with batched cuFFT transforms for its convolutions. */
#pragma once

#include <cuda_runtime.h>

#include "base/error.h"
#include "kernel/filter/denoise.h"

/* A plan, its work area and the kernels' spectra. One thread at a time may use it. */
typedef struct CudaFilter CudaFilter;

/* For the current device, and a `window_size` from `denoise_window_size`. It needs no scene, and
 * `stream` must outlive it. The first call loads cuFFT, so a run that makes none never does. */
CudaFilter *cuda_filter_create(int window_size, cudaStream_t stream, Error *error);

/* Accepts NULL. The filter's stream must be idle. */
void cuda_filter_destroy(CudaFilter *filter);

/* The device memory that one filter takes. */
size_t cuda_filter_bytes(int window_size);

/* Puts the job on the filter's stream, with no allocation and no wait. */
bool cuda_filter_enqueue(CudaFilter *filter, const DenoiseJob *job, Error *error);
