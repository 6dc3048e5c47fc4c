/* Convolution of square complex planes, by KissFFT along rows and then columns. */
#pragma once

#include <kiss_fft.h>

#include "base/error.h"
#include "kernel/film/film_types.h"
#include "kernel/filter/kernel.h"

/* Nothing changes it once it is made, so threads may share it. */
typedef struct Convolver {
    int size;
    kiss_fft_cfg forward, inverse;
} Convolver;

/* `convolver` needs `convolver_free` whatever the result. */
bool convolver_init(Convolver *convolver, int size, Error *error);
void convolver_free(Convolver *convolver);

/* How many values the `scratch` of the calls below must hold. */
size_t convolver_scratch_count(int size);

/* Turns a kernel, in place, into the spectrum that `convolver_apply` takes. */
void convolver_make_spectrum(const Convolver *convolver, Complex *kernel, Complex *scratch);

/* In place, and wrapping round. Rows outside `known` count as zero, and only the rows of `wanted`
 * are written. */
void convolver_apply(const Convolver *convolver, Complex *plane, const Complex *spectrum,
                     Rect known, Rect wanted, Complex *scratch);
