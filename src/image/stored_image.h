/* Reads an image file's values as it stores them. The format is told from the content: PNG, JPEG,
 * WebP, TIFF, TGA, BMP, HDR, EXR, PFM or NPY. A size past the limits in image.h is refused before
 * it is decoded. */
#pragma once

#include "image/image.h"

typedef enum Storage {
    STORAGE_8_BITS, /* Integers are still encoded, and have straight alpha. */
    STORAGE_16_BITS,
    STORAGE_FLOAT, /* Linear and premultiplied. */
} Storage;

static inline size_t storage_bytes(Storage storage) {
    return storage == STORAGE_8_BITS ? 1 : storage == STORAGE_16_BITS ? 2 : sizeof(float);
}

typedef struct StoredImage {
    int width, height;
    int channels; /* Grey, RGB or RGBA: 1, 3 or 4. A file's integers are read as 1 or 4. */
    Storage storage;
    void *values; /* The caller's to free. */
} StoredImage;

/* Errors name the file. Safe on several threads. */
bool stored_image_read(const char *path, StoredImage *image, Error *error);
bool stored_image_decode(const char *name, const void *bytes, size_t size, StoredImage *image,
                         Error *error);

/* All but the values, from the header. False only if the file cannot be decoded either. */
bool stored_image_measure(const void *bytes, size_t size, StoredImage *shape);

/* Borrows the floats of `image`. */
static inline StoredImage stored_image_of(const Image *image) {
    return (StoredImage){image->width, image->height, image->channels, STORAGE_FLOAT,
                         image->values};
}

/* As 4 channels of linear, premultiplied light. Integers are taken as sRGB. */
bool stored_image_to_linear(const StoredImage *stored, Image *image, Error *error);

/* Red, green, blue and alpha, with integers scaled to [0, 1]. */
void stored_image_pixel(const StoredImage *image, size_t pixel, float rgba[4]);

/* Checks the size, and gives the image no values. */
bool stored_image_describe(long long width, long long height, int channels, Storage storage,
                           StoredImage *image, Error *error);

/* Makes room for values that are not yet set. */
bool stored_image_allocate(StoredImage *image, Error *error);

/* Both. */
bool stored_image_create(long long width, long long height, int channels, Storage storage,
                         StoredImage *image, Error *error);

/* How a file orders its pixels. Zeroed: in rows from the top, each from the left. */
typedef struct PixelOrder {
    bool by_columns, from_right, from_bottom;
} PixelOrder;

/* Turns an image whose rows are the file's lines the right way up. */
bool stored_image_orient(StoredImage *image, PixelOrder order, Error *error);
