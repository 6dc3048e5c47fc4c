/* The pictures that a realistic camera lays over its stop. */
#pragma once

#include "base/error.h"
#include "kernel/texture/texture_types.h"

/* It covers the square round the stop, with its first row towards the camera's +y. */
typedef struct AperturePicture {
    float *texels; /* The caller's to free. */
    uint32_t width, height;
} AperturePicture;

/* Whether `name` is that of a shape, and not of a file. */
bool aperture_is_named(const char *name);

bool aperture_of_name(const char *name, AperturePicture *picture, Error *error);

/* `image` is linear TEXEL_RGBA_FLOAT. */
bool aperture_of_image(const TextureImage *image, AperturePicture *picture, Error *error);

/* Gives the radius of a disc that holds all that is not black, in radii of the stop, and scales
 * the picture to a mean of 1 over that disc. Fails if all is black. */
bool aperture_normalize(AperturePicture *picture, double *reach, Error *error);
