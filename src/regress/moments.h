/* The mean and variance of each pixel over renders with independent seeds. Samples within one
 * render are stratified, so their own spread says little about its error; whole renders are
 * independent. */
#pragma once

#include <stdint.h>

#include "image/image.h"

#define FILM_STEP 0x1p-20 /* To which a film rounds each sample, as a share of its unit. */

/* Empty when zeroed. */
typedef struct Moments {
    Image mean;
    Image variance; /* Of one run, without bias. */
    int runs;
    double rounding; /* What a film whose unit did not follow the light may have lost. */
    uint32_t spp;    /* Of each run. */
} Moments;

/* Every run has the size and channels of the first. */
bool moments_add(Moments *moments, const Image *run, Error *error);
void moments_free(Moments *moments);
