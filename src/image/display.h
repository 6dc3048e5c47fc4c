/* From linear light to what a screen shows: exposure, a tone map and the sRGB curve. */
#pragma once

#include <stdint.h>

#include "image/image.h"
#include "transport/rgb.h"

typedef enum ToneMap {
    TONE_MAP_CLAMP,
    TONE_MAP_ACES,    /* Narkowicz's fit to the ACES filmic curve, on each channel. */
    TONE_MAP_NEUTRAL, /* Khronos PBR Neutral. */
} ToneMap;

/* Changes nothing when zeroed. */
typedef struct Display {
    float exposure; /* In stops. */
    ToneMap tone_map;
} Display;

/* Linear in and out. The result is in [0, 1], even for a NaN or an infinity. */
Rgb tone_map_apply(ToneMap tone_map, Rgb colour);

/* The linear value that the ACES curve maps to `shown`, which is under 1. */
float tone_map_aces_inverse(float shown);

float display_decode_srgb(float encoded);

/* 8-bit sRGB with straight alpha, for the caller to free. `image` has 3 or 4 channels. */
uint8_t *display_encode(const Image *image, Display display, Error *error);
