/* Tells a file's format from its first bytes, and hands it to that format's decoder. */
#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>

#include "base/input_file.h"
#include "image/decoders.h"
#include "image/exr.h"
#include "image/npy.h"
#include "image/pfm.h"

static bool webp_refuse(Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "the WebP image is damaged or cut short");
}

static bool webp_measure(const void *bytes, size_t size, StoredImage *shape, Error *error) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(bytes, size, &features) != VP8_STATUS_OK) {
        return webp_refuse(error);
    }
    if (features.has_animation) {
        return error_set(error, STATUS_BAD_INPUT,
                         "an animated WebP cannot be read; save one frame");
    }
    return stored_image_describe(features.width, features.height, 4, STORAGE_8_BITS, shape, error);
}

static bool webp_decode(const void *bytes, size_t size, StoredImage *image, Error *error) {
    if (!webp_measure(bytes, size, image, error) || !stored_image_allocate(image, error)) {
        return false;
    }
    const int row_bytes = 4 * image->width;
    return WebPDecodeRGBAInto(bytes, size, image->values, (size_t)row_bytes * image->height,
                              row_bytes) ||
           webp_refuse(error);
}

static bool exr_measure_colour(const void *bytes, size_t size, StoredImage *shape, Error *error) {
    Image floats = {0};
    const bool ok = exr_measure(bytes, size, &floats, error);
    *shape = stored_image_of(&floats);
    return ok;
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

static bool floats_decode(const void *bytes, size_t size, StoredImage *image, Error *error) {
    Image floats = {0};
    const bool ok =
        (pfm_has_signature(bytes, size) ? pfm_decode : npy_decode)(bytes, size, &floats, error);
    *image = stored_image_of(&floats);
    return ok;
}

/* These are not compressed, so decoding one costs no more than reading it did. */
static bool floats_measure(const void *bytes, size_t size, StoredImage *shape, Error *error) {
    const bool ok = floats_decode(bytes, size, shape, error);
    free(shape->values);
    shape->values = NULL;
    return ok;
}

static bool other_measure(const void *bytes, size_t size, StoredImage *shape, Error *error) {
    return png_measure_plain(bytes, size, shape) || stb_measure(bytes, size, shape, error);
}

/* Formats that models come with, and that nothing here reads. NULL for any other. */
static const char *unsupported_format(const void *bytes, size_t size) {
    if (holds_at(bytes, size, 0, "\xabKTX")) {
        return holds_at(bytes, size, 4, " 20\xbb") ? "KTX2" : "KTX";
    }
    if (holds_at(bytes, size, 4, "ftyp") && holds_at(bytes, size, 8, "avif")) {
        return "AVIF";
    }
    return holds_at(bytes, size, 0, "DDS ") ? "DDS" : NULL;
}

static bool other_decode(const void *bytes, size_t size, StoredImage *image, Error *error) {
    const char *format = unsupported_format(bytes, size);
    if (format) {
        return error_set(error, STATUS_BAD_INPUT, "is %s, which is not supported; save it as PNG",
                         format);
    }
    return png_decode_plain(bytes, size, image) || stb_decode(bytes, size, image, error);
}

typedef struct ImageDecoder {
    bool (*measure)(const void *bytes, size_t size, StoredImage *shape, Error *error);
    bool (*decode)(const void *bytes, size_t size, StoredImage *image, Error *error);
} ImageDecoder;

static ImageDecoder decoder_for(const void *bytes, size_t size) {
    if (exr_has_signature(bytes, size)) {
        return (ImageDecoder){exr_measure_colour, exr_decode_colour};
    }
    if (pfm_has_signature(bytes, size) || npy_has_signature(bytes, size)) {
        return (ImageDecoder){floats_measure, floats_decode};
    }
    if (size >= 2 && memcmp(bytes, "#?", 2) == 0) {
        return (ImageDecoder){hdr_measure, hdr_decode};
    }
    if (holds_at(bytes, size, 0, "RIFF") && holds_at(bytes, size, 8, "WEBP")) {
        return (ImageDecoder){webp_measure, webp_decode};
    }
    if (size >= 3 && memcmp(bytes, "\xff\xd8\xff", 3) == 0) {
        return (ImageDecoder){jpeg_measure, jpeg_decode};
    }
    return is_tiff(bytes, size) ? (ImageDecoder){tiff_measure, tiff_decode}
                                : (ImageDecoder){other_measure, other_decode};
}

bool stored_image_measure(const void *bytes, size_t size, StoredImage *shape) {
    Error ignored;
    *shape = (StoredImage){0};
    return decoder_for(bytes, size).measure(bytes, size, shape, &ignored);
}

bool stored_image_decode(const char *name, const void *bytes, size_t size, StoredImage *image,
                         Error *error) {
    *image = (StoredImage){0};
    if (decoder_for(bytes, size).decode(bytes, size, image, error)) {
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
