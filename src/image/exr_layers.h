/* An EXR file's headers, and which of its channels make up a picture. */
#pragma once

#include <openexr.h>

#include "image/exr.h"

/* Empty when zeroed, but for the bytes. */
typedef struct ExrFile {
    const char *bytes;
    size_t size;
    exr_context_t context;
    int part_count;
} ExrFile;

/* `file` must not move, and needs `exr_file_close` whatever the result. */
bool exr_file_open(ExrFile *file, Error *error);
void exr_file_close(ExrFile *file);

/* The library would print it. Its result code becomes our error instead. */
void exr_ignore_message(exr_const_context_t context, exr_result_t code, const char *message);

/* Makes an error of the library's result. */
bool exr_check(exr_result_t result, Error *error);

/* "" if it has none. */
const char *exr_part_name(const ExrFile *file, int part);
const exr_attr_chlist_t *exr_part_channels(const ExrFile *file, int part);

typedef const exr_attr_chlist_entry_t *ExrSource;

typedef enum ExrModel {
    EXR_MODEL_NONE, /* The channels make no picture together. */
    EXR_MODEL_LONE,
    EXR_MODEL_LUMINANCE,
    EXR_MODEL_XYZ,
    EXR_MODEL_CHROMA, /* RY, Y and BY. */
    EXR_MODEL_RGB,
} ExrModel;

typedef struct ExrLayer {
    int part;
    ExrModel model;
    ExrSource sources[4]; /* The last is alpha. NULL for those that the layer lacks. */
    bool has_prefix;
    char name[EXR_NAME_SIZE];
} ExrLayer;

/* As `exr_decode` describes. `count` gets the number of the file's layers. */
bool exr_choose_layer(const ExrFile *file, const char *name, ExrLayer *layer, int *count,
                      Error *error);
