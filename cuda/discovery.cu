#include "discovery.cuh"

#include <stdio.h>
#include <sys/param.h>

#include "check.cuh"
#include "cuda_device.h"

enum {
    MEBIBYTE = 1 << 20
};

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

static bool describe(int index, TesseraDeviceInfo *info, Error *error) {
    cudaDeviceProp properties;
    int driver = 0;
    if (!cuda_check(cudaGetDeviceProperties(&properties, index), "describe itself", error) ||
        !cuda_check(cudaDriverGetVersion(&driver), "name its driver", error)) {
        return false;
    }
    *info = {};
    info->kind = TESSERA_DEVICE_CUDA;
    info->index = index;
    info->processors = properties.multiProcessorCount;
    info->memory_bytes = properties.totalGlobalMem;
    (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
    (void)snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", version_major(driver),
                   version_minor(driver));
    return true;
}

bool gpu_find(int index, TesseraDeviceInfo *info, Error *error) {
    int count = 0;
    if (!count_devices(&count, error)) {
        return false;
    }
    if (index >= count) {
        error_format(error, STATUS_SYSTEM, "there is no cuda:%d: the last GPU is cuda:%d", index,
                     count - 1);
        error_name_field(error, "device_index");
        return false;
    }
    return describe(index, info, error);
}

int cuda_device_list(TesseraDeviceInfo *devices, int capacity) {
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

void *gpu_allocate(size_t bytes, const char *purpose, Error *error) {
    void *memory = NULL;
    const cudaError_t result = cudaMalloc(&memory, bytes);
    if (cuda_check(result, "allocate memory", error)) {
        return memory;
    }
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    if (result == cudaErrorMemoryAllocation &&
        cuda_check(cudaMemGetInfo(&free_bytes, &total_bytes), "measure its memory", error)) {
        error_format(error, STATUS_SYSTEM,
                     "too little GPU memory: %s needs %zu MiB and %zu MiB are free", purpose,
                     howmany(bytes, MEBIBYTE), free_bytes / MEBIBYTE);
        error->out_of_memory = true;
    }
    return NULL;
}
