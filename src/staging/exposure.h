/* The rule for automatic exposure. */
#pragma once

#include "base/error.h"
#include "kernel/material/material_types.h"

/* One pixel of the sparse pre-pass: the means of its samples. */
typedef struct ExposureSample {
    Rgb scattered; /* Light that left a surface or medium. */
    Rgb direct;    /* Emitters and background that the camera sees itself. */
    Rgb albedo;    /* The guide. */
    /* Under the file's own lights: the radiance of a white card laid on the surface. Else 0. */
    float card;
    bool hit; /* Some ray met a surface. */
} ExposureSample;

/* A copy of compiled materials in which each that takes light is a white card. */
Material *exposure_cards(const Material *materials, size_t count, Error *error);

/* In stops, rounded to a tenth so that the printed value repeats the image. */
bool exposure_choose(const ExposureSample *samples, size_t count, bool is_studio_lit, float *stops,
                     Error *error);
