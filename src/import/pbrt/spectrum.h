/* Spectra and other colour spaces, as linear RGB with sRGB primaries. Colours outside that gamut
 * lose their negative parts. */
#pragma once

#include "math/rgb.h"
#include "math/vec.h"

typedef enum ColourSpace {
    COLOUR_SPACE_SRGB,
    COLOUR_SPACE_DCI_P3,
    COLOUR_SPACE_REC2020,
    COLOUR_SPACE_ACES,
} ColourSpace;

enum {
    SPECTRUM_FIRST_NM = 360,
    SPECTRUM_LAST_NM = 830,
    SPECTRUM_SAMPLES = SPECTRUM_LAST_NM - SPECTRUM_FIRST_NM + 1,
    SPECTRUM_MIDDLE_NM = 550, /* Where one value has to stand for all wavelengths. */
};

/* A value at each nanometre. */
typedef struct Spectrum {
    double values[SPECTRUM_SAMPLES];
} Spectrum;

/* From `count` pairs of a wavelength and a value, in rising order: linear between, 0 outside. */
void spectrum_from_pairs(const double *pairs, size_t count, Spectrum *spectrum);

/* Planck's law, scaled to peak at 1. */
void spectrum_from_blackbody(double kelvin, Spectrum *spectrum);

/* CIE X, Y and Z, where a spectrum that is 1 throughout has a Y of 1. */
Vec3 spectrum_tristimulus(const Spectrum *spectrum);

/* The colour of a light, at luminance 1. */
Rgb spectrum_emission(const Spectrum *spectrum);

/* The colour of a surface under D65, so that a flat spectrum is grey. */
Rgb spectrum_reflectance(const Spectrum *spectrum);

/* RGB indices of refraction that reflect, head on, the colour that the spectral ones do. */
void spectrum_fit_conductor(const Spectrum *eta, const Spectrum *k, Rgb *rgb_eta, Rgb *rgb_k);

/* False unless pbrt has a spectrum of that name. */
bool spectrum_named(const char *name, Rgb *colour);

Rgb colour_space_to_srgb(ColourSpace space, Rgb colour);
