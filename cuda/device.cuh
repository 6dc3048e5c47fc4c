/* Finding and starting a GPU. */
#pragma once

#include "device/backend.h"

/* Counts only before the process first uses CUDA, and gives way to the user's own setting of
 * CUDA_DEVICE_MAX_CONNECTIONS. No other thread may be reading the environment. */
void device_ask_for_queues(int count);

/* Creates the context, and makes it the calling thread's. */
bool device_start(int index, DeviceInfo *info, Error *error);
