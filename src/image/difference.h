/* Measures how an image differs from a reference. */
#pragma once

#include "image/flip.h"
#include "image/stored_image.h"
#include "math/rect.h"
#include "tessera/tessera.h"

enum {
    /* Small enough that a seam one pixel wide stands out, large enough to average noise. */
    DIFFERENCE_REGION_SIDE = 8
};

/* Some pixels, and the first of them from the top left. */
typedef struct Tally {
    size_t count;
    int x, y;
} Tally;

typedef struct Extreme {
    double value;
    int x, y;
} Extreme;

typedef struct Size {
    int width, height;
} Size;

/* If the sizes differ, nothing else is filled in. Values that are not finite count as 0 in the
 * figures. An image with no alpha is opaque. */
typedef struct Difference {
    Size size, reference_size;
    Tally not_finite, reference_not_finite;
    Tally unequal; /* In any bit. */
    Extreme alpha;
    double alpha_rounding; /* What the files' formats alone could make of equal alpha. */

    FlipExposures exposures; /* None in the low range. */
    double mean_flip, max_flip, region_flip;
    Rect region; /* Where the mean FLIP is highest. */

    double relative_mse;
    double rmse,
        psnr; /* Like `largest`, of sRGB values in the low range and linear ones in the high. */
    Extreme largest;

    Image map; /* FLIP, raised where alpha differs or a value is not finite. */
} Difference;

/* `difference` needs `difference_free` whatever the result. */
bool difference_measure(const StoredImage *image, const StoredImage *reference, TesseraRange range,
                        Difference *difference, Error *error);
void difference_free(Difference *difference);

/* The pixels that hold a NaN or an infinity. */
Tally difference_find_not_finite(const Image *image);

static inline bool difference_sizes_match(const Difference *difference) {
    return difference->size.width == difference->reference_size.width &&
           difference->size.height == difference->reference_size.height;
}
