/* The CPU back end. A pass runs on the workers that its calling thread has entered. */
#pragma once

#include "device/device.h"

/* `threads` is the width of those workers. */
Device *cpu_device_open(int threads, Error *error);
TesseraDeviceInfo cpu_device_describe(int threads);
