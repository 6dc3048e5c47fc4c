/* Linear float images in host memory. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* The largest image or texture that is read, made or written. */
enum {
    IMAGE_MAX_SIDE = 32768,
    IMAGE_MAX_PIXELS = 1 << 28,
};

enum {
    IMAGE_PARALLEL_PIXELS = 1 << 16 /* Fewer are not worth waking a thread for. */
};

/* Rows run from the top, and channels are interleaved. With 4 channels, colour is premultiplied. */
typedef struct Image {
    int width, height, channels;
    float *values;
} Image;

/* Refuses a size that is empty or past the limits. */
bool image_check_size(long long width, long long height, Error *error);

/* Zeroed. */
bool image_create(int width, int height, int channels, Image *image, Error *error);
void image_free(Image *image);

static inline size_t image_pixel_count(const Image *image) {
    return (size_t)image->width * (size_t)image->height;
}

static inline size_t image_value_count(const Image *image) {
    return image_pixel_count(image) * (size_t)image->channels;
}

static inline float *image_pixel(const Image *image, int x, int y) {
    return image->values + ((size_t)y * (size_t)image->width + (size_t)x) * (size_t)image->channels;
}
