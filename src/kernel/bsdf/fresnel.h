/* Reflection and refraction at a flat boundary. Cosines lie in [0, 1], and `eta` is the index
 * behind the boundary over the index in front. */
#pragma once

#include "kernel/material/material_types.h"

/* What one facet does with the light that reaches it. */
typedef struct FacetSplit {
    Rgb reflected, transmitted;
} FacetSplit;

INLINE Vec3 reflect_about(Vec3 w, Vec3 normal) {
    return vec3_madd(normal, 2.0f * vec3_dot(w, normal), vec3_negate(w));
}

/* 0 under total internal reflection. */
INLINE float refracted_cosine(float cosine, float eta) {
    return safe_sqrt(fmaf(fmaf(cosine, cosine, -1.0f), square(1.0f / eta), 1.0f));
}

INLINE Vec3 refract_through(Vec3 w, Vec3 normal, float eta) {
    const float cosine = vec3_dot(w, normal), inverse = 1.0f / eta;
    return vec3_madd(normal, fmaf(cosine, inverse, -refracted_cosine(cosine, eta)),
                     vec3_scale(w, -inverse));
}

INLINE float fresnel_dielectric(float cosine, float eta) {
    const float refracted = refracted_cosine(cosine, eta);
    const float parallel = fmaf(eta, cosine, -refracted) / fmaf(eta, cosine, refracted);
    const float across = fmaf(-eta, refracted, cosine) / fmaf(eta, refracted, cosine);
    return refracted > 0.0f ? 0.5f * fmaf(parallel, parallel, across * across) : 1.0f;
}

/* The exact term, in real arithmetic: Born and Wolf, Principles of Optics, on metals. */
INLINE float fresnel_complex(float cosine, float real, float imaginary) {
    const float cos2 = square(cosine), sin2 = 1.0f - cos2;
    const float shifted = real - sin2;
    const float modulus = sqrtf(fmaf(shifted, shifted, fmaf(imaginary, imaginary, 1e-20f)));
    const float cross = cosine * safe_sqrt(2.0f * (modulus + shifted));
    const float across = modulus + cos2, parallel = fmaf(cos2, modulus, square(sin2));
    return max_float(across - cross, 0.0f) * parallel /
           ((across + cross) * fmaf(cross, sin2, parallel));
}

INLINE Rgb fresnel_conductor(float cosine, Permittivity p) {
    return rgb(fresnel_complex(cosine, p.real.r, p.imaginary.r),
               fresnel_complex(cosine, p.real.g, p.imaginary.g),
               fresnel_complex(cosine, p.real.b, p.imaginary.b));
}

/* Schlick 1994: how far reflectance has gone from its head-on value to its grazing one. */
INLINE float schlick_weight(float cosine) {
    const float x = 1.0f - cosine;
    return square(square(x)) * x;
}
