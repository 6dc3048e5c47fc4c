/* Linear float images in host memory. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Rows run from the top, and channels are interleaved. With 4 channels, colour is premultiplied. */
typedef struct Image {
    int width, height, channels;
    float *values;
} Image;

/* Zeroed. */
bool image_create(int width, int height, int channels, Image *image, Error *error);
void image_free(Image *image);
