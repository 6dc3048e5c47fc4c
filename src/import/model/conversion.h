/* One of Assimp's materials on its way to being a Material and the look of a Shape. */
#pragma once

#include <assimp/ObjMaterial.h>
#include <assimp/material.h>

#include "import/model/model.h"

#define ABSENT (-1.0f) /* A fallback for keys that are never negative. */

typedef struct Conversion {
    Model *model;
    const struct aiMaterial *source;
    Material material;
    Shape shape;
    bool failed;
} Conversion;

/* One of Assimp's key macros stands for `key`, `type` and `index`. Results are finite, and colours
 * are not negative. */
float key_number(const Conversion *conversion, const char *key, unsigned type, unsigned index,
                 float fallback);
Rgb key_colour(const Conversion *conversion, const char *key, unsigned type, unsigned index,
               float fallback);

/* Adds a texture, or gives NO_INDEX if the material has no such picture. The alpha of a picture
 * that is opaque is its brightness. */
uint32_t key_texture(Conversion *conversion, enum aiTextureType type, Channel channel,
                     Encoding encoding);

/* Opacity, glass and mirrors. It may replace the colour and the roughness. */
void transparency_convert(Conversion *conversion);

/* Normal and height maps. */
void relief_convert(Conversion *conversion);
