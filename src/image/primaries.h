/* Brings linear colour with other primaries to sRGB's, in which everything is rendered. */
#pragma once

#include "image/image.h"
#include "math/affine.h"

/* CIE x and y. */
typedef struct Primaries {
    float red[2], green[2], blue[2], white[2];
} Primaries;

extern const Primaries srgb_primaries, cie_xyz_primaries;

/* Converts the first 3 channels through CIE XYZ with no change of white, as pbrt does. Colours
 * outside sRGB's gamut get negative values. */
bool primaries_convert(const Primaries *from, Image *image, Error *error);

/* The luminance of each primary, where white's is 1. */
bool primaries_luminances(const Primaries *primaries, float luminances[3], Error *error);

/* The Bradford transform of linear sRGB that makes a light of this CIE x and y look white. */
Affine primaries_white_balance(Vec2 light);
