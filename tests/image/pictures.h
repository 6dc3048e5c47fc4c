/* Images for tests to compare. The caller frees them. */
#pragma once

#include "image/difference.h"
#include "math/rgb.h"

/* Opaque, with 4 channels. */
Image picture_flat(int width, int height, Rgb colour);
Image picture_random(int width, int height, int channels, uint64_t seed);
void picture_paint(Image *image, Rect area, Rgb colour);

Difference picture_difference(const Image *image, const Image *reference, TesseraRange range);
