#include "image/stored_image.h"

#include <stdint.h>
#include <string.h>
#include <webp/decode.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "image/decoders.h"
#include "image/display.h"
#include "image/exr.h"
#include "image/npy.h"
#include "image/pfm.h"

bool stored_image_create(long long width, long long height, int channels, Storage storage,
                         StoredImage *image, Error *error) {
    if (!image_check_size(width, height, error)) {
        return false;
    }
    *image = (StoredImage){
        (int)width, (int)height, channels, storage,
        memory_aligned((size_t)(width * height), channels * storage_bytes(storage), error)};
    return image->values != NULL;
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

static bool webp_decode(const void *bytes, size_t size, StoredImage *image, Error *error) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(bytes, size, &features) == VP8_STATUS_OK) {
        if (features.has_animation) {
            return error_set(error, STATUS_BAD_INPUT,
                             "an animated WebP cannot be read; save one frame");
        }
        if (!stored_image_create(features.width, features.height, 4, STORAGE_8_BITS, image,
                                 error)) {
            return false;
        }
        const int row_bytes = 4 * image->width;
        if (WebPDecodeRGBAInto(bytes, size, image->values, (size_t)row_bytes * image->height,
                               row_bytes)) {
            return true;
        }
    }
    return error_set(error, STATUS_BAD_INPUT, "the WebP image is damaged or cut short");
}

static bool exr_decode_colour(const void *bytes, size_t size, StoredImage *image, Error *error) {
    ExrPicture picture;
    if (!exr_decode(bytes, size, NULL, &picture, error)) {
        error_name_field(error, ""); /* No layer can be named here. */
        return false;
    }
    *image = stored_image_of(&picture.image);
    return !picture.is_vector ||
           error_set(error, STATUS_BAD_INPUT,
                     "its channels X, Y and Z may be a colour or a vector; save it as RGB");
}

static bool holds_at(const void *bytes, size_t size, size_t offset, const char mark[4]) {
    return size >= offset + 4 && memcmp((const char *)bytes + offset, mark, 4) == 0;
}

static bool is_tiff(const void *bytes, size_t size) {
    return holds_at(bytes, size, 0, "II*\0") || holds_at(bytes, size, 0, "MM\0*") ||
           holds_at(bytes, size, 0, "II+\0") || holds_at(bytes, size, 0, "MM\0+");
}

static bool decode(const void *bytes, size_t size, StoredImage *image, Error *error) {
    if (exr_has_signature(bytes, size)) {
        return exr_decode_colour(bytes, size, image, error);
    }
    const bool is_pfm = pfm_has_signature(bytes, size);
    if (is_pfm || npy_has_signature(bytes, size)) {
        Image floats = {0};
        const bool ok = (is_pfm ? pfm_decode : npy_decode)(bytes, size, &floats, error);
        *image = stored_image_of(&floats);
        return ok;
    }
    if (size >= 2 && memcmp(bytes, "#?", 2) == 0) {
        return hdr_decode(bytes, size, image, error);
    }
    if (holds_at(bytes, size, 0, "RIFF") && holds_at(bytes, size, 8, "WEBP")) {
        return webp_decode(bytes, size, image, error);
    }
    if (is_tiff(bytes, size)) {
        return tiff_decode(bytes, size, image, error);
    }
    return png_decode_plain(bytes, size, image) || stb_decode(bytes, size, image, error);
}

bool stored_image_decode(const char *name, const void *bytes, size_t size, StoredImage *image,
                         Error *error) {
    *image = (StoredImage){0};
    if (decode(bytes, size, image, error)) {
        return true;
    }
    free(image->values);
    *image = (StoredImage){0};
    return error_wrap(error, ((Place){name, 0}));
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
