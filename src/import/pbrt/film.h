/* The frame: its size, crop, exposure and pixel filter. */
#pragma once

#include "import/pbrt/reader.h"

DirectiveAction read_film, read_pixel_filter;

/* Sets the exposure, once both the camera and the film are known. */
void film_expose(Reader *reader, Statement *statement);
