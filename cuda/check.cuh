/* CUDA results as errors. */
#pragma once

#include <cuda_runtime.h>

#include "base/error.h"

/* `action` completes "the GPU failed to". */
static inline bool cuda_check(cudaError_t result, const char *action, Error *error) {
    if (result == cudaSuccess) {
        return true;
    }
    (void)cudaGetLastError(); /* Or a later launch would be blamed for it. */
    return error_set(error, STATUS_SYSTEM, "the GPU failed to %s: %s", action,
                     cudaGetErrorString(result));
}
