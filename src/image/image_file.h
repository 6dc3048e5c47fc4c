/* Writes an image in the format that the path's suffix names: whole, or not at all. Any number of
 * threads may write at once. */
#pragma once

#include "image/display.h"
#include "image/image.h"

typedef enum ImageFormat {
    IMAGE_FORMAT_UNKNOWN,
    IMAGE_FORMAT_PNG,
    IMAGE_FORMAT_JPEG, /* Alpha shows the display's background, or else white. */
    IMAGE_FORMAT_EXR,
    IMAGE_FORMAT_PFM, /* Has no alpha. */
    IMAGE_FORMAT_NPY, /* Height x width, or height x width x channels. */
} ImageFormat;

/* What the values mean. EXR, PFM and NPY hold the floats themselves, and a JPEG only colour or
 * albedo. A value that a PNG cannot hold is refused. */
typedef enum ImageKind {
    /*                         Channels  In EXR   In PNG */
    IMAGE_KIND_COLOUR,      /* 3 or 4    R G B A  As the display shows it */
    IMAGE_KIND_DEPTH,       /* 1         Z        16 bits, in thousandths */
    IMAGE_KIND_NORMAL,      /* 3         R G B    n / 2 + 1 / 2 */
    IMAGE_KIND_ALBEDO,      /* 3         R G B    sRGB, whatever the display */
    IMAGE_KIND_ID,          /* 1         Y        16 bits */
    IMAGE_KIND_COORDINATES, /* 3         R G B    Refused */
} ImageKind;

/* More channels for an EXR file: {"normal", "XYZ", ...} gives normal.X, normal.Y and normal.Z. */
typedef struct ImageLayer {
    const char *name;
    const char *channels; /* A letter for each of the image's first channels. */
    const Image *image;   /* Of the main image's size. */
} ImageLayer;

/* Where an image's top left lies in a full frame. Zeroed, the image is the frame. */
typedef struct ImageCrop {
    int x, y, frame_width, frame_height;
} ImageCrop;

/* Zeroed, it describes a plain picture. */
typedef struct ImageExtras {
    ImageKind kind;
    Display display;          /* PNG and JPEG. */
    int quality;              /* JPEG: from 1 to 100, or 0 for the default. */
    ImageCrop crop;           /* EXR: the data window within the display window. */
    const ImageLayer *layers; /* EXR. */
    size_t layer_count;
    const char *note; /* EXR: text for the header's "tessera" attribute. */
} ImageExtras;

ImageFormat image_format_of(const char *path);

/* Fails as `image_file_write` would, for an unknown suffix or a path that cannot be written. */
bool image_file_probe(const char *path, Error *error);

/* `extras` may be NULL. */
bool image_file_write(const char *path, const Image *image, const ImageExtras *extras,
                      Error *error);
