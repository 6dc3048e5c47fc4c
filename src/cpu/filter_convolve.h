/* Separable convolution of square complex planes, by KissFFT along rows and then columns. */
#pragma once

#include <kiss_fft.h>

#include "base/error.h"
#include "kernel/filter/window.h"

/* Nothing changes it once it is made, so threads may share it. */
typedef struct Convolver {
    int side;
    kiss_fft_cfg forward, inverse;
} Convolver;

/* `convolver` needs `convolver_free` whatever the result. */
bool convolver_init(Convolver *convolver, int side, Error *error);
void convolver_free(Convolver *convolver);

/* How many values the `scratch` below must hold. */
size_t convolver_scratch_count(int side);

/* In place, and wrapping round. `responses` are one head's, from `denoise_blur_responses`. */
void convolver_apply(const Convolver *convolver, BlurTerms *plane, const float *responses,
                     BlurTerms *scratch);
