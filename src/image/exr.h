/* OpenEXR files, through that project's libraries. */
#pragma once

#include <stdio.h>

#include "image/image_file.h"
#include "math/rect.h"

/* The header attribute that holds `ImageExtras.note`. */
#define EXR_NOTE_ATTRIBUTE "tessera"

enum {
    EXR_NAME_SIZE = 256
};

/* A layer is the channels of one part whose names agree up to the last dot. */
typedef struct ExrPicture {
    /* A lone channel as 1 channel; colour, with sRGB's primaries, or X, Y and Z as 3; and any of
     * them with alpha as 4. */
    Image image;
    bool is_vector;            /* X, Y and Z, with nothing to say that they are a colour. */
    Rect window, frame;        /* The data window, which the image fills, and the display window. */
    char layer[EXR_NAME_SIZE]; /* "" for channels with no prefix, in a part with no name. */
    int layer_count;           /* In the whole file. */
} ExrPicture;

bool exr_has_signature(const void *bytes, size_t size);

/* `layer` names a layer, a part, "part.layer" or one channel. NULL asks for the file's picture: the
 * first colour with no prefix, or else the one layer that plainly is it. A failure to choose is in
 * the field "layer". */
bool exr_decode(const void *bytes, size_t size, const char *layer, ExrPicture *picture,
                Error *error);

/* The size and channels of the file's picture, with no values. */
bool exr_measure(const void *bytes, size_t size, Image *shape, Error *error);

/* The note, for the caller to free; empty if the file has none. */
char *exr_decode_note(const void *bytes, size_t size, Error *error);

/* Fails with STATUS_DIFFERENT if any channel that both files hold, in any part, differs in a bit.
 */
bool exr_check_channels_equal(const void *const bytes[2], const size_t sizes[2], Error *error);

/* Floats, compressed without loss. `stream` is a file that nothing has been written to. */
bool exr_encode(const Image *image, const ImageExtras *extras, FILE *stream, Error *error);
