/* The threaded CPU back end. */
#pragma once

#include "device/backend_operations.h"

const BackendOperations *cpu_backend_operations(void);
void *cpu_backend_open(Error *error);
DeviceInfo cpu_backend_describe(void);
