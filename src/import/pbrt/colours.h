/* Parameters that hold a colour: rgb, blackbody, or a named, tabulated or stored spectrum. */
#pragma once

#include "import/pbrt/statement.h"

typedef enum ColourUse {
    COLOUR_SURFACE, /* A reflectance, or any other property of matter. */
    COLOUR_LIGHT,   /* Spectra come out at luminance 1. */
} ColourUse;

/* `parameter` is a colour or a number. The result is never negative, but for a plain number. */
Rgb colour_of(Statement *statement, const Parameter *parameter, ColourUse use);
Rgb statement_colour(Statement *statement, const char *name, ColourUse use, Rgb fallback);

/* False if `parameter` is NULL, is only known as RGB, or has an error. */
bool colour_spectrum(Statement *statement, const Parameter *parameter, Spectrum *spectrum);

/* One index of refraction: tessera has no dispersion. */
float statement_eta(Statement *statement, const char *name, float fallback);
