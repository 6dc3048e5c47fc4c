/* The textures of one scene. All are measured before any is decoded, since a few megabytes of files
 * can hold more texels than any machine. */
#pragma once

#include "base/input_log.h"
#include "image/texture_file.h"

enum {
    LIMIT_TEXTURE_GIB = 32
};

/* Set the first four members, and zero the last. */
typedef struct TextureSource {
    const char *name; /* Its path, if `bytes` is NULL. */
    const void *bytes;
    size_t size;
    bool is_linearized; /* The caller will give it to `texture_file_linearize`. */
    Bytes content;      /* Of the file at its path, from measuring until decoding. */
} TextureSource;

/* Fails if together they pass the limit, and then holds no memory. Otherwise each must be decoded
 * or dropped. One that cannot be read says so when it is decoded. */
bool texture_sources_measure(InputLog *inputs, TextureSource *sources, size_t count, Error *error);

/* Safe on several threads. The error names the source. */
bool texture_source_decode(InputLog *inputs, TextureSource *source, TextureFile *file,
                           Error *error);

/* Frees what those that were not decoded hold. */
void texture_sources_drop(TextureSource *sources, size_t count);
