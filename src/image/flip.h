/* FLIP: how different two images look when one is flipped for the other, from 0 to 1 at each pixel.
 * Andersson et al., "FLIP: A Difference Evaluator for Alternating Images" (2020) and "Visualizing
 * Errors in Rendered High Dynamic Range Images" (2021), at their default of 67 pixels a degree. */
#pragma once

#include "image/image.h"

/* HDR-FLIP takes the worst error over `count` even steps from `start` to `stop`, in stops. When
 * zeroed it asks for LDR-FLIP, which clamps to [0, 1]. */
typedef struct FlipExposures {
    float start, stop;
    int count;
} FlipExposures;

/* The exposures that show the reference from its brightest pixel to its median one. */
bool flip_choose_exposures(const Image *reference, FlipExposures *exposures, Error *error);

/* The images are finite, linear and of one size, with 3 or 4 channels. `map` gets 1 channel. */
bool flip_map(const Image *image, const Image *reference, FlipExposures exposures, Image *map,
              Error *error);
