/* KHR_materials_sheen: Conty and Kulla 2017, Production Friendly Microfacet Sheen BRDF. */
#pragma once

#include "math/vec.h"

#define SHEEN_LEAST_ROUGHNESS 0.07f /* The fit below does not hold for less. */

INLINE float sheen_alpha_from(float roughness) {
    return square(clamp_float(roughness, SHEEN_LEAST_ROUGHNESS, 1.0f));
}

/* The paper's fit to the logarithm of the masking term. */
INLINE float sheen_masking_fit(float alpha, float x) {
    const float t = square(1.0f - alpha);
    const float a = lerp_float(21.5473f, 25.3245f, t), b = lerp_float(3.82987f, 3.32435f, t);
    const float c = lerp_float(0.19823f, 0.16801f, t), d = lerp_float(-1.97760f, -1.27393f, t);
    return a / fmaf(b, powf(x, c), 1.0f) + fmaf(d, x, lerp_float(-4.32054f, -4.85967f, t));
}

INLINE float sheen_masking(float alpha, float cosine) {
    const float fit = sheen_masking_fit(alpha, clamp_float(1.0f - cosine, 1e-9f, cosine));
    return expf(cosine < 0.5f ? fit : 2.0f * sheen_masking_fit(alpha, 0.5f) - fit);
}

/* f |cos| of white sheen, for directions above the surface. */
OUTLINE float sheen_eval(float alpha, Vec3 wo, Vec3 wi) {
    const Vec3 half = vec3_add(wo, wi);
    const float sin2 = saturate_float(1.0f - square(half.z) / vec3_dot(half, half));
    const float density = (2.0f + 1.0f / alpha) * (0.5f * INV_PI) * powf(sin2, 0.5f / alpha);
    return density /
           (4.0f * wo.z * (1.0f + sheen_masking(alpha, wo.z) + sheen_masking(alpha, wi.z)));
}
