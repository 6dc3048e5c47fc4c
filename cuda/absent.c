/* The CUDA back end of a build without nvcc: a device that never starts. */
#include "cuda_backend.h"

const BackendOperations *cuda_backend_operations(void) {
    static const BackendOperations operations = {.close = free};
    return &operations;
}

void *cuda_backend_open(int index, const Schedule *schedule, bool will_denoise, Error *error) {
    (void)index, (void)schedule, (void)will_denoise;
    return memory_zeroed(1, 1, error);
}

bool cuda_backend_wait(void *device, DeviceInfo *info, Error *error) {
    (void)device, (void)info;
    return error_set(error, STATUS_SYSTEM,
                     "this build has no CUDA back end; install the CUDA Toolkit and build again");
}

int cuda_backend_list(DeviceInfo *devices, int capacity) {
    (void)devices, (void)capacity;
    return 0;
}
