/* The formats behind `stored_image_decode`. Each decoder is safe on any bytes, and is given a
 * zeroed image, whose values the caller frees whatever the result. Each `_measure` reads the
 * header alone, and fills in all but the values. */
#pragma once

#include "image/stored_image.h"

/* Radiance's RGBE and XYZE. */
bool hdr_measure(const void *bytes, size_t size, StoredImage *shape, Error *error);
bool hdr_decode(const void *bytes, size_t size, StoredImage *image, Error *error);

bool jpeg_measure(const void *bytes, size_t size, StoredImage *shape, Error *error);
bool jpeg_decode(const void *bytes, size_t size, StoredImage *image, Error *error);

bool tiff_measure(const void *bytes, size_t size, StoredImage *shape, Error *error);
bool tiff_decode(const void *bytes, size_t size, StoredImage *image, Error *error);

/* PNG, TGA and BMP, through stb_image. */
bool stb_measure(const void *bytes, size_t size, StoredImage *shape, Error *error);
bool stb_decode(const void *bytes, size_t size, StoredImage *image, Error *error);

/* A quicker way through the commonest PNG textures: 8-bit RGB or RGBA that is not interlaced.
 * Declines any other file, and a damaged one, which are left to `stb_decode`. */
bool png_measure_plain(const void *bytes, size_t size, StoredImage *shape);
bool png_decode_plain(const void *bytes, size_t size, StoredImage *image);
