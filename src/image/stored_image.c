#include "image/stored_image.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/input_file.h"
#include "base/parallel.h"
#include "image/display.h"
#include "image/exr.h"
#include "image/pfm.h"
#include "image/stb_decode.h"

static bool decode(const void *bytes, size_t size, StoredImage *image, Error *error) {
    const bool is_exr = exr_has_signature(bytes, size);
    if (is_exr || pfm_has_signature(bytes, size)) {
        Image floats = {0};
        const bool ok = is_exr ? exr_decode(bytes, size, NULL, &floats, error)
                               : pfm_decode(bytes, size, &floats, error);
        *image = stored_image_of(&floats);
        return ok;
    }
    return stb_decode(bytes, size, image, error);
}

bool stored_image_decode(const char *name, const void *bytes, size_t size, StoredImage *image,
                         Error *error) {
    *image = (StoredImage){0};
    return decode(bytes, size, image, error) || error_wrap(error, ((Place){name, 0}));
}

bool stored_image_read(const char *path, StoredImage *image, Error *error) {
    Bytes bytes;
    if (!input_file_read(path, &bytes, error)) {
        return false;
    }
    const bool ok = stored_image_decode(path, bytes.data, bytes.size, image, error);
    free(bytes.data);
    return ok;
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
