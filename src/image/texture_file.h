/* Reads the formats of stored_image.h as textures. Safe on several threads. */
#pragma once

#include "base/error.h"
#include "kernel/texture/texture_types.h"

typedef struct TextureFile {
    TextureImage image;      /* The caller frees its texels. 8 bits stay 8 bits; 16 become float. */
    bool is_linear;          /* The file holds floats. Integers are still encoded. */
    bool has_alpha;          /* Some texel is not opaque. */
    size_t non_finite_count; /* Texels with a value that was not finite, and is now 0. */
} TextureFile;

/* The error names the file. A size past the limits in image.h
 * is refused before it is decoded. */
bool texture_file_read(const char *path, TextureFile *file, Error *error);
bool texture_file_decode(const char *name, const void *bytes, size_t size, TextureFile *file,
                         Error *error);

/* The bytes of texels that decoding, and linearizing if asked, would give. 0 if the header is bad.
 */
size_t texture_file_measure(const void *bytes, size_t size, bool is_linearized);

/* Turns the image into linear TEXEL_RGBA_FLOAT, as environment maps need. */
bool texture_file_linearize(TextureFile *file, Error *error);
