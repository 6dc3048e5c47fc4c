/* The images that a frame can give. To add one: name it in TesseraLayer, give it a row in layers.c,
 * and store it in kernel/film/develop.h. */
#pragma once

#include "image/image_file.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum LayerOrigin {
    LAYER_FROM_LIGHT,
    LAYER_FROM_GUIDES,
    LAYER_FROM_FIRST_SURFACE,
} LayerOrigin;

typedef struct LayerRow {
    const char *name;
    const char *channels; /* A letter for each, as in an EXR file. Colour may gain alpha. */
    LayerOrigin source;
    ImageKind kind;
    const char *guide_name; /* Beside the colour in an EXR file; NULL if it never goes there. */
} LayerRow;

extern const LayerRow layer_table[TESSERA_LAYER_COUNT];

/* A TESSERA_LAYER_BIT for each layer from `source`. */
uint32_t layers_from(LayerOrigin source);

/* The same for each that has a `guide_name`. */
uint32_t layers_beside_colour(void);

#ifdef __cplusplus
}
#endif
