/* A .bsdf file of the RGL material database, in spectra or in RGB. */
#pragma once

#include "base/error.h"
#include "scene/measurement.h"

enum {
    LIMIT_MEASURED_ANGLES = 64,  /* Polar angles, and azimuths. */
    LIMIT_MEASURED_NODES = 4096, /* Along one side of a plane. */
    LIMIT_MEASURED_WAVELENGTHS = 1024,
    LIMIT_MEASURED_FLOATS = 1 << 26, /* In all of a scene's measurements, in RGB. */
};

/* Takes the floats that it keeps from `*floats_left`. A failure leaves `measurement` empty. */
bool bsdf_file_decode(const void *bytes, size_t size, size_t *floats_left, Measurement *measurement,
                      Error *error);
