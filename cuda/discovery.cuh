/* Finding a GPU, and taking its memory. */
#pragma once

#include "base/error.h"

/* Starts nothing. The error says why there is no such GPU. */
bool gpu_find(int index, TesseraDeviceInfo *info, Error *error);

/* On the current GPU, for `cudaFree`. If memory is short, the error says how much `purpose` needs
 * and how much is free. */
void *gpu_allocate(size_t bytes, const char *purpose, Error *error);
