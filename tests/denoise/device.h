/* The filter and its transforms on one device. Every test here is linked with each in turn. */
#pragma once

#include "base/error.h"
#include "kernel/filter/denoise.h"

#ifdef __cplusplus
extern "C" {
#endif

/* False if the machine lacks the device. */
bool device_is_present(void);

/* The job's film, output and errors are in host memory, and the last two have no gaps. */
bool device_filter(const DenoiseJob *job, int window_size, Error *error);

/* Both are `size` rows of `size` pairs of floats. `plane` receives the result times their area. */
bool device_convolve(float *plane, const float *kernel, int size, Error *error);

#ifdef __cplusplus
}
#endif
