/* The CUDA back end, as C sees it. A build without nvcc links absent.c in its place. */
#pragma once

#include "device/backend_operations.h"

#ifdef __cplusplus
extern "C" {
#endif

const BackendOperations *cuda_backend_operations(void);

/* Returns at once, and starts the device on a thread. NULL only if the host is out of memory. */
void *cuda_backend_open(int index, const Schedule *schedule, bool will_denoise, Error *error);

/* Until this has succeeded, `close` is the only operation allowed. */
bool cuda_backend_wait(void *device, DeviceInfo *info, Error *error);

/* Fills in up to `capacity` GPUs, and returns how many: 0 without a driver. */
int cuda_backend_list(DeviceInfo *devices, int capacity);

#ifdef __cplusplus
}
#endif
