#include "image/stored_image.h"

#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "image/display.h"

bool stored_image_describe(long long width, long long height, int channels, Storage storage,
                           StoredImage *image, Error *error) {
    if (!image_check_size(width, height, error)) {
        return false;
    }
    *image = (StoredImage){(int)width, (int)height, channels, storage, NULL};
    return true;
}

bool stored_image_allocate(StoredImage *image, Error *error) {
    image->values = memory_aligned((size_t)image->width * (size_t)image->height,
                                   image->channels * storage_bytes(image->storage), error);
    return image->values != NULL;
}

bool stored_image_create(long long width, long long height, int channels, Storage storage,
                         StoredImage *image, Error *error) {
    return stored_image_describe(width, height, channels, storage, image, error) &&
           stored_image_allocate(image, error);
}

bool stored_image_orient(StoredImage *image, PixelOrder order, Error *error) {
    if (!order.by_columns && !order.from_right && !order.from_bottom) {
        return true;
    }
    const size_t width = (size_t)(order.by_columns ? image->height : image->width);
    const size_t height = (size_t)(order.by_columns ? image->width : image->height);
    StoredImage upright;
    if (!stored_image_create((long long)width, (long long)height, image->channels, image->storage,
                             &upright, error)) {
        return false;
    }
    const size_t size = image->channels * storage_bytes(image->storage);
    char *out = upright.values;
    for (size_t y = 0; y < height; ++y) {
        for (size_t x = 0; x < width; ++x, out += size) {
            const size_t across = order.from_right ? width - 1 - x : x;
            const size_t down = order.from_bottom ? height - 1 - y : y;
            const size_t from = order.by_columns ? across * height + down : down * width + across;
            memcpy(out, (const char *)image->values + from * size, size);
        }
    }
    free(image->values);
    *image = upright;
    return true;
}

static float stored_value(const StoredImage *image, size_t index) {
    switch (image->storage) {
    case STORAGE_8_BITS:
        return (float)((const uint8_t *)image->values)[index] / UINT8_MAX;
    case STORAGE_16_BITS:
        return (float)((const uint16_t *)image->values)[index] / UINT16_MAX;
    default:
        return ((const float *)image->values)[index];
    }
}

void stored_image_pixel(const StoredImage *image, size_t pixel, float rgba[4]) {
    const size_t first = pixel * (size_t)image->channels;
    for (size_t i = 0; i < 3; ++i) {
        rgba[i] = stored_value(image, image->channels == 1 ? first : first + i);
    }
    rgba[3] = image->channels == 4 ? stored_value(image, first + 3) : 1.0f;
}

typedef struct Linearizing {
    const StoredImage *stored;
    Image *image;
} Linearizing;

static void linearize_pixels(void *context, size_t first, size_t end) {
    const Linearizing *job = context;
    for (size_t pixel = first; pixel < end; ++pixel) {
        float *rgba = job->image->values + 4 * pixel;
        stored_image_pixel(job->stored, pixel, rgba);
        for (int i = 0; job->stored->storage != STORAGE_FLOAT && i < 3; ++i) {
            rgba[i] = display_decode_srgb(rgba[i]) * rgba[3];
        }
    }
}

bool stored_image_to_linear(const StoredImage *stored, Image *image, Error *error) {
    if (!image_create(stored->width, stored->height, 4, image, error)) {
        return false;
    }
    parallel_ranges(image_pixel_count(image), IMAGE_PARALLEL_PIXELS, linearize_pixels,
                    &(Linearizing){stored, image});
    return true;
}
