#pragma once

#include <stdio.h>

#include "image/display.h"

/* 8-bit sRGB with straight alpha. The caller checks `stream` for write errors. */
bool png_encode(const Image *image, Display display, FILE *stream, Error *error);
