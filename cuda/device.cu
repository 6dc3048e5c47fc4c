#include "device.cuh"

#include <stdio.h>

#include "check.cuh"
#include "cuda_backend.h"

/* CUDA numbers its versions as 1000 x major + 10 x minor. */
static int version_major(int version) {
    return version / 1000;
}

static int version_minor(int version) {
    return version % 1000 / 10;
}

/* The runtime gives one code for a missing driver and an old one. */
static bool refuse_driver(Error *error) {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
        return error_set(error, STATUS_SYSTEM, "no NVIDIA driver is installed");
    }
    return error_set(error, STATUS_SYSTEM,
                     "the NVIDIA driver supports CUDA %d.%d and this build needs %d.0; update "
                     "the driver",
                     version_major(driver), version_minor(driver), version_major(CUDART_VERSION));
}

static bool count_devices(int *count, Error *error) {
    const cudaError_t result = cudaGetDeviceCount(count);
    if (result == cudaErrorInsufficientDriver || result == cudaErrorStubLibrary) {
        return refuse_driver(error);
    }
    if (result == cudaErrorNoDevice) {
        return error_set(error, STATUS_SYSTEM, "the NVIDIA driver sees no GPU");
    }
    return cuda_check(result, "start", error);
}

static bool describe(int index, DeviceInfo *info, Error *error) {
    cudaDeviceProp properties;
    int driver = 0;
    if (!cuda_check(cudaGetDeviceProperties(&properties, index), "describe itself", error) ||
        !cuda_check(cudaDriverGetVersion(&driver), "name its driver", error)) {
        return false;
    }
    *info = {};
    info->kind = DEVICE_CUDA;
    info->index = index;
    info->processors = properties.multiProcessorCount;
    info->memory_bytes = properties.totalGlobalMem;
    (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
    (void)snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", version_major(driver),
                   version_minor(driver));
    return true;
}

void device_ask_for_queues(int count) {
    char text[16];
    (void)snprintf(text, sizeof text, "%d", count);
    (void)setenv("CUDA_DEVICE_MAX_CONNECTIONS", text, false); /* Only a matter of speed. */
}

bool device_start(int index, DeviceInfo *info, Error *error) {
    int count = 0;
    if (!count_devices(&count, error)) {
        return false;
    }
    if (index >= count) {
        return error_set(error, STATUS_SYSTEM,
                         "there is no cuda:%d: the last GPU is cuda:%d; `tessera info` lists them",
                         index, count - 1);
    }
    return cuda_check(cudaSetDevice(index), "start", error) && describe(index, info, error);
}

int cuda_backend_list(DeviceInfo *devices, int capacity) {
    Error ignored;
    int count = 0;
    int listed = 0;
    if (count_devices(&count, &ignored)) {
        while (listed < count && listed < capacity &&
               describe(listed, &devices[listed], &ignored)) {
            listed++;
        }
    }
    return listed;
}
