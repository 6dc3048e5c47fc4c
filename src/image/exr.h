/* OpenEXR files, through that project's C library. */
#pragma once

#include <stdio.h>

#include "image/image_file.h"

/* The header attribute that holds `ImageExtras.note`. */
#define EXR_NOTE_ATTRIBUTE "tessera"

bool exr_has_signature(const void *bytes, size_t size);

/* Reads a layer of the first part, or its main image if `layer` is NULL: Y or a lone channel as 1
 * channel, RGB as 3, and either with A as 4. The image is the file's data window. */
bool exr_decode(const void *bytes, size_t size, const char *layer, Image *image, Error *error);

/* The note, for the caller to free; empty if the file has none. */
char *exr_decode_note(const void *bytes, size_t size, Error *error);

/* Floats, compressed without loss. `stream` is a file that nothing has been written to. */
bool exr_encode(const Image *image, const ImageExtras *extras, FILE *stream, Error *error);
