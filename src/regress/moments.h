/* The mean and variance of each pixel over renders with independent seeds. Samples within one
 * render are stratified, so their own spread says little about its error; whole renders are
 * independent. */
#pragma once

#include <stdint.h>

#include "image/image.h"

/* Empty when zeroed. */
typedef struct Moments {
    Image mean;
    Image variance; /* Of one run, without bias. */
    int runs;
    uint32_t spp; /* Of each run. */
} Moments;

/* Every run has the size and channels of the first. */
bool moments_add(Moments *moments, const Image *run, Error *error);
void moments_free(Moments *moments);
