/* Portable float maps: a text header, then rows of floats from the bottom. */
#pragma once

#include <stdio.h>

#include "image/image.h"

bool pfm_has_signature(const void *bytes, size_t size);

/* Gives 1 or 3 channels. Safe on any bytes. */
bool pfm_decode(const void *bytes, size_t size, Image *image, Error *error);

/* Leaves alpha out. The caller checks `stream` for write errors. */
bool pfm_encode(const Image *image, FILE *stream, Error *error);
