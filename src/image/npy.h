/* NumPy arrays of float32: height x width, or height x width x channels. */
#pragma once

#include <stdio.h>

#include "image/image.h"

bool npy_has_signature(const void *bytes, size_t size);

/* Gives 1, 3 or 4 channels. Safe on any bytes. */
bool npy_decode(const void *bytes, size_t size, Image *image, Error *error);

/* The caller checks `stream` for write errors. */
void npy_encode(const Image *image, FILE *stream);
