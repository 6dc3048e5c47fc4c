/* Batched cuFFT transforms. The library is large, and is loaded only when a plan is first made. */
#pragma once

#include <cufft.h>

#include "base/error.h"

/* Transforms a batch of square complex planes in place. Zeroed, it is no plan. */
typedef struct FftPlan {
    cufftHandle handle;
    bool made;
    decltype(&cufftSetStream) set_stream;
    decltype(&cufftExecC2C) execute;
    decltype(&cufftDestroy) destroy;
} FftPlan;

/* `plan` needs `fft_plan_free` whatever the result. */
bool fft_plan_init(FftPlan *plan, int size, int planes, Error *error);
void fft_plan_free(FftPlan *plan);

/* `direction` is CUFFT_FORWARD or CUFFT_INVERSE. Neither is normalised. Transforms on different
 * streams must not overlap. */
bool fft_enqueue(const FftPlan *plan, void *planes, int direction, cudaStream_t stream,
                 Error *error);
