/* The GGX distribution with height-correlated Smith masking, for wo above the surface.
 *
 * Walter et al. 2007, Microfacet Models for Refraction through Rough Surfaces.
 * Dupuy and Benyoub 2023, Sampling Visible GGX Normals with Spherical Caps.
 * Eto and Tokuyoshi 2023, Bounded VNDF Sampling for Smith-GGX Reflections. */
#pragma once

#include "kernel/bsdf/fresnel.h"
#include "kernel/sampling/warp.h"

#define GGX_MIRROR_ALPHA 1e-3f /* As in pbrt: below this on both axes, a surface is a mirror. */
#define GGX_LEAST_ALPHA 1e-4f
#define GGX_MOST_ALPHA 1e4f /* Keeps the arithmetic finite. */
#define GGX_UNBOUNDED 1.0f

/* A pair of directions, as if every facet passed all light between them. */
typedef struct GgxValue {
    float value; /* f |cos|, for flux: radiance is also divided by eta squared. */
    float pdf;
    float cosine; /* Between wo and the facet that joins them. */
} GgxValue;

INLINE float ggx_alpha_from(float roughness, bool remap) {
    return clamp_float(remap ? safe_sqrt(roughness) : roughness, GGX_LEAST_ALPHA, GGX_MOST_ALPHA);
}

INLINE bool ggx_is_rough(Vec2 alpha) {
    return max_float(alpha.x, alpha.y) >= GGX_MIRROR_ALPHA;
}

INLINE Vec3 ggx_stretch(Vec2 alpha, Vec3 w) {
    return vec3(alpha.x * w.x, alpha.y * w.y, w.z);
}

/* A factor on the depth of the cap that leaves out many facets that reflect below the horizon. */
INLINE float ggx_reflection_bound(Vec2 alpha, Vec3 wo) {
    const float a2 = square(min_float(min_float(alpha.x, alpha.y), 1.0f));
    const float s2 = square(1.0f + complement_root(wo.z));
    return (1.0f - a2) * s2 / fmaf(a2, square(wo.z), s2);
}

INLINE Vec3 ggx_sample_normal(Vec2 alpha, float bound, Vec3 wo, Vec2 u) {
    const Vec3 view = vec3_normalize(ggx_stretch(alpha, wo));
    Vec3 normal = ggx_stretch(alpha, vec3_add(view, warp_cap(u, -bound * view.z)));
    normal.z = max_float(normal.z, 1e-10f);
    return vec3_normalize(normal);
}

/* `eta` is 1 for a reflection. One formula serves both, as the Jacobian is then 1. */
INLINE GgxValue ggx_eval(Vec2 alpha, float bound, Vec3 wo, Vec3 wi, float eta) {
    const Vec3 half = vec3_madd(wi, eta, wo);
    const float scale = copysignf(inverse_sqrt(vec3_dot(half, half)), half.z);
    const Vec3 normal = vec3_scale(half, scale);
    const float out = vec3_dot(wo, normal), in = vec3_dot(wi, normal);
    GgxValue result = {0.0f, 0.0f, 1.0f};
    if (!(out > 0.0f && in * wi.z > 0.0f)) {
        return result;
    }
    const Vec3 slope = vec3(normal.x / alpha.x, normal.y / alpha.y, normal.z);
    const float half_jacobian = 2.0f * out * fabsf(in) * square(eta * scale);
    const float density = half_jacobian / (PI * alpha.x * alpha.y * square(vec3_dot(slope, slope)));
    const float length_o = vec3_length(ggx_stretch(alpha, wo));
    const float length_i = vec3_length(ggx_stretch(alpha, wi));
    result.value = density * fabsf(wi.z) / fmaf(length_o, fabsf(wi.z), length_i * wo.z);
    result.pdf = density / fmaf(bound, wo.z, length_o);
    result.cosine = min_float(out, 1.0f);
    return result;
}

/* For a lobe that only reflects. The result may lie below the horizon. */
INLINE Vec3 ggx_sample_reflection(Vec2 alpha, Vec3 wo, Vec2 u) {
    return reflect_about(wo, ggx_sample_normal(alpha, ggx_reflection_bound(alpha, wo), wo, u));
}

/* The counterpart of `ggx_sample_reflection`. */
INLINE GgxValue ggx_eval_reflection(Vec2 alpha, Vec3 wo, Vec3 wi) {
    const GgxValue none = {0.0f, 0.0f, 1.0f};
    return wi.z > 0.0f ? ggx_eval(alpha, ggx_reflection_bound(alpha, wo), wo, wi, 1.0f) : none;
}

/* value / pdf of `ggx_eval` with no bound: the share of what wo sees that wi sees too. */
INLINE float ggx_unshadowed(Vec2 alpha, Vec3 wo, Vec3 wi) {
    const float length_o = vec3_length(ggx_stretch(alpha, wo));
    const float length_i = vec3_length(ggx_stretch(alpha, wi));
    return fabsf(wi.z) * (wo.z + length_o) / fmaf(length_o, fabsf(wi.z), length_i * wo.z);
}
