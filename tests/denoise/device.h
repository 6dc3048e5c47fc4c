/* The filter on one device. Every test here is linked with each in turn. */
#pragma once

#include "base/error.h"
#include "kernel/filter/denoise.h"

#ifdef __cplusplus
extern "C" {
#endif

/* False if the machine lacks the device. */
bool device_is_present(void);

/* The job's film, output and errors are in host memory. */
bool device_filter(const DenoiseJob *job, int patch_side, Error *error);

#ifdef __cplusplus
}
#endif
