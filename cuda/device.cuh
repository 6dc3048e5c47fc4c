/* Finding and starting a GPU. */
#pragma once

#include "render/backend.h"

/* Creates the context, and makes it the calling thread's. */
bool device_start(int index, DeviceInfo *info, Error *error);
