/* From linear light to what a screen shows: exposure, a tone map and the sRGB curve. */
#pragma once

#include <stdint.h>

#include "image/image.h"
#include "image/tone_map.h"

/* Changes nothing when zeroed. */
typedef struct Display {
    float exposure; /* In stops. */
    ToneMap tone_map;
    /* An sRGB colour that shows through alpha. It is mixed in as light, after the tone map. */
    bool has_background;
    uint8_t background[3];
} Display;

float display_decode_srgb(float encoded);
float display_encode_srgb(float linear);

/* Fills `codes` with 8-bit sRGB, and straight alpha if `channels` is 4 rather than 3. `image` has
 * 3 or 4 channels. Without a background, 3 channels leave alpha out. */
void display_encode_into(const Image *image, Display display, int channels, uint8_t *codes);

/* The same with the channels of `image`, for the caller to free. */
uint8_t *display_encode(const Image *image, Display display, Error *error);
