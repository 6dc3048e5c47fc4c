/* Writes PNG, EXR or PFM, as the path's suffix says: whole, or not at all. */
#pragma once

#include "image/display.h"
#include "image/image.h"

typedef enum ImageFormat {
    IMAGE_FORMAT_UNKNOWN,
    IMAGE_FORMAT_PNG,
    IMAGE_FORMAT_EXR,
    IMAGE_FORMAT_PFM, /* Has no alpha. */
} ImageFormat;

/* More channels for an EXR file: {"normal", "XYZ", ...} gives normal.X, normal.Y and normal.Z. */
typedef struct ImageLayer {
    const char *name;
    const char *channels; /* A letter for each of the image's first channels. */
    const Image *image;   /* Of the main image's size. */
} ImageLayer;

/* What only some formats use. Empty when zeroed. */
typedef struct ImageExtras {
    Display display;          /* PNG. */
    const ImageLayer *layers; /* EXR. */
    size_t layer_count;
    const char *note; /* EXR: text for the header's "tessera" attribute. */
} ImageExtras;

ImageFormat image_format_of(const char *path);

/* Fails as `image_file_write` would, for an unknown suffix or a path that cannot be written. */
bool image_file_probe(const char *path, Error *error);

/* `image` has 3 or 4 channels. `extras` may be NULL. */
bool image_file_write(const char *path, const Image *image, const ImageExtras *extras,
                      Error *error);
