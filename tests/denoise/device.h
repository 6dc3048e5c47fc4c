/* The filter on one device. Every test here is linked with each in turn. */
#pragma once

#include "base/error.h"
#include "kernel/filter/denoise.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How far, relatively, the device's rounding may take a pixel from the definition's answer. */
extern const double device_worst_gap;

/* False if the machine lacks the device. */
bool device_is_present(void);

/* The job's film, output and errors are in host memory. */
bool device_filter(const DenoiseJob *job, int patch_side, Error *error);

#ifdef __cplusplus
}
#endif
