/* KHR_materials_iridescence: a thin film over a surface with Schlick's Fresnel term.
 *
 * Belcour and Barla 2017, A Practical Extension to Microfacet Theory for the Modeling of Varying
 * Iridescence, unpolarised and with real indices, as the extension has it. */
#pragma once

#include "kernel/bsdf/fresnel.h"

#define FILM_MOST_REFLECTANCE 0.9999f

/* The Fourier transform of a Gaussian over wave number, which is in waves per micrometre. */
INLINE float film_band(float phase, float centre, float variance) {
    return cosf(centre * phase) * expf(-variance * square(phase));
}

/* The mean of cos(2 pi path / wavelength) under each primary, for a path in nanometres. It is the
 * paper's fit to the CIE observer, taken to sRGB, and balanced so that no path gives white. */
INLINE Rgb film_fringe(float path) {
    const float phase = 2e-3f * PI * path;
    const float x = 0.8462f * film_band(phase, 1.6810f, 4.3278e-3f) +
                    0.1538f * film_band(phase, 2.2399f, 4.5282e-3f);
    const float y = film_band(phase, 1.7953f, 9.3046e-3f);
    const float z = film_band(phase, 2.2084f, 6.6121e-3f);
    return rgb(2.6896f * x - 1.2758f * y - 0.4138f * z, -1.0221f * x + 1.9783f * y + 0.0438f * z,
               0.0612f * x - 0.2245f * y + 1.1633f * z);
}

INLINE float schlick_between(float near, float far, float cosine) {
    return lerp_float(square((far - near) / (far + near)), 1.0f, schlick_weight(cosine));
}

/* Airy's sum to its second fringe, in one channel. `top` is the reflectance of the film's face. */
INLINE float film_airy_sum(float head_on, float ior, float top, float inner_cosine,
                           float first_fringe, float second_fringe) {
    const float root = sqrtf(min_float(head_on, FILM_MOST_REFLECTANCE));
    const float base_ior = (1.0f + root) / (1.0f - root);
    const float bottom = schlick_between(ior, base_ior, inner_cosine);
    const float round_trip = min_float(top * bottom, FILM_MOST_REFLECTANCE);
    const float passed = 1.0f - top;
    const float returned = square(passed) * bottom / (1.0f - round_trip);
    /* A reflection from a denser base turns the wave over. */
    const float amplitude = base_ior < ior ? sqrtf(round_trip) : -sqrtf(round_trip);
    const float fringes = amplitude * fmaf(amplitude, second_fringe, first_fringe);
    return fmaf(2.0f * (returned - passed), fringes, top + returned);
}

/* The head-on value that makes Schlick's term equal the film's reflectance at this cosine. The
 * film's index is at least 1, and its thickness is in nanometres. */
OUTLINE Rgb film_head_on(Rgb base, float ior, float thickness, float cosine) {
    const float inner = refracted_cosine(cosine, ior);
    const float top = schlick_between(1.0f, ior, cosine);
    const float path = 2.0f * ior * thickness * inner;
    const Rgb first = film_fringe(path), second = film_fringe(2.0f * path);
    const Rgb film = rgb(film_airy_sum(base.r, ior, top, inner, first.r, second.r),
                         film_airy_sum(base.g, ior, top, inner, first.g, second.g),
                         film_airy_sum(base.b, ior, top, inner, first.b, second.b));
    const float grazing = min_float(schlick_weight(cosine), FILM_MOST_REFLECTANCE);
    return rgb_saturate(rgb_scale(rgb_sub(film, rgb_grey(grazing)), 1.0f / (1.0f - grazing)));
}
