/* Tells a file's format from its first bytes, and hands it to that format's decoder. */
#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>

#include "base/input_file.h"
#include "image/decoders.h"
#include "image/exr.h"
#include "image/npy.h"
#include "image/pfm.h"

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
    if (size >= 3 && memcmp(bytes, "\xff\xd8\xff", 3) == 0) {
        return jpeg_decode(bytes, size, image, error);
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
