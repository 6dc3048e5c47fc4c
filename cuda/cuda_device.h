/* The CUDA back end, as C sees it. A build without nvcc links absent.c in its place. */
#pragma once

#include "device/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starts a GPU, which takes a few tenths of a second, and makes the streams and FFT plans that
 * frames of the `likely` schedule will need. */
Device *cuda_device_open(int index, const TesseraSchedule *likely, bool will_denoise, Error *error);

/* Fills in up to `capacity` GPUs, and returns how many: 0 without a driver. */
int cuda_device_list(TesseraDeviceInfo *devices, int capacity);

#ifdef __cplusplus
}
#endif
