/* From linear light to what a screen shows: exposure, a tone map and the sRGB curve. */
#pragma once

#include <stdint.h>

#include "image/image.h"
#include "image/tone_map.h"

/* Changes nothing when zeroed. */
typedef struct Display {
    float exposure; /* In stops. */
    ToneMap tone_map;
} Display;

float display_decode_srgb(float encoded);
float display_encode_srgb(float linear);

/* 8-bit sRGB with straight alpha, for the caller to free. `image` has 3 or 4 channels. */
uint8_t *display_encode(const Image *image, Display display, Error *error);
