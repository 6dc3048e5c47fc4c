/* The rule for `--exposure auto`. */
#pragma once

#include "base/error.h"
#include "math/rgb.h"

/* One pixel of the sparse pre-pass: the means of its samples. */
typedef struct ExposureSample {
    Rgb scattered; /* Light that left a surface or medium. */
    Rgb direct;    /* Emitters and background that the camera sees itself. */
    Rgb albedo;    /* The guide. */
    /* Under the file's own lights: the radiance of a white card laid on the surface. Else 0. */
    float card;
    bool hit; /* Some ray met a surface. */
} ExposureSample;

/* In stops, rounded to a tenth so that the printed value repeats the image. */
bool exposure_choose(const ExposureSample *samples, size_t count, bool is_studio_lit, float *stops,
                     Error *error);
