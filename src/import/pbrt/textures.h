/* The Texture directive, and parameters that may name a texture. */
#pragma once

#include "import/pbrt/reader.h"

DirectiveAction read_texture;

Input input_read(PbrtReader *reader, Statement *statement, const char *name, TextureType type,
                 Input fallback);

/* A draft that shows the file named by the parameter `name` through uv; NO_INDEX after an
 * error. */
uint32_t texture_from_file(PbrtReader *reader, Statement *statement, const char *name,
                           ImageLookup lookup);
