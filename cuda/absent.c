/* The CUDA back end of a build without nvcc: a device that never starts. */
#include "cuda_device.h"

Device *cuda_device_open(int index, const TesseraSchedule *likely, bool will_denoise,
                         Error *error) {
    (void)index, (void)likely, (void)will_denoise;
    error_format(error, STATUS_SYSTEM,
                 "this build has no CUDA back end; install the CUDA Toolkit and build again");
    return NULL;
}

int cuda_device_list(TesseraDeviceInfo *devices, int capacity) {
    (void)devices, (void)capacity;
    return 0;
}
