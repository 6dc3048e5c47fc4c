/* Sample points and facets for the integrals behind the material tables. */
#pragma once

#include "kernel/bsdf/ggx.h"

#define TABLE_LEAST_COSINE 1e-3f

enum {
    KRONECKER_DIMENSIONS = 16
};

/* The two ways on from one visible facet, and the share of each that other facets do not block. */
typedef struct FacetPaths {
    float cosine;
    Vec3 reflected, refracted;
    float reflected_share, refracted_share;
} FacetPaths;

/* A coordinate of a Kronecker sequence: multiples of the golden ratio and of roots of primes. */
static inline float kronecker(int index, uint32_t dimension) {
    static const uint32_t steps[KRONECKER_DIMENSIONS] = {
        0x9e3779b9, 0x6a09e667, 0xbb67ae85, 0xa54ff53a, 0x510e527f, 0x9b05688c,
        0x1f83d9ab, 0x5be0cd19, 0xcbbb9d5d, 0x629a292a, 0x9159015a, 0x152fecd8,
        0x67332667, 0x8eb44a87, 0xdb0c2e0d, 0x47b5481d};
    return (float)(((uint32_t)index * steps[dimension] + 0x80000000U) >> 8) * 0x1p-24f;
}

static inline float stratum_centre(int index, int count) {
    return ((float)index + 0.5f) / (float)count;
}

/* A point of a lattice that is densest in the far tail of GGX, where most light is lost. */
static inline Vec2 tail_lattice(int index, int count, float *weight) {
    const float x = stratum_centre(index, count);
    *weight = 2.0f * x / (float)count;
    return vec2(1.0f - x * x, kronecker(index, 0));
}

/* Turned about the normal by `turns`, unless the surface is isotropic and that changes nothing. */
static inline Vec3 direction_at(float cosine, Vec2 alpha, float turns) {
    const float z = max_float(cosine, TABLE_LEAST_COSINE), sine = complement_root(z);
    if (alpha.x == alpha.y) {
        return vec3(sine, 0.0f, z);
    }
    return vec3(sine * cosf(2.0f * PI * turns), sine * sinf(2.0f * PI * turns), z);
}

static inline FacetPaths facet_paths(Vec2 alpha, float eta, Vec3 wo, Vec2 u) {
    const bool rough = ggx_is_rough(alpha);
    const Vec3 normal = rough ? ggx_sample_normal(alpha, GGX_UNBOUNDED, wo, u) : vec3(0, 0, 1);
    FacetPaths paths = {.cosine = saturate_float(vec3_dot(wo, normal)),
                        .reflected = reflect_about(wo, normal),
                        .refracted = refract_through(wo, normal, eta)};
    if (paths.reflected.z > 0.0f) {
        paths.reflected_share = rough ? ggx_unshadowed(alpha, wo, paths.reflected) : 1.0f;
    }
    if (paths.refracted.z < 0.0f) {
        paths.refracted_share = rough ? ggx_unshadowed(alpha, wo, paths.refracted) : 1.0f;
    }
    return paths;
}

/* As `facet_paths`, with each share multiplied by its exact Fresnel term. */
static inline FacetPaths dielectric_paths(Vec2 alpha, float eta, Vec3 wo, Vec2 u) {
    FacetPaths paths = facet_paths(alpha, eta, wo, u);
    const float fresnel = fresnel_dielectric(paths.cosine, eta);
    paths.reflected_share *= fresnel;
    paths.refracted_share *= 1.0f - fresnel;
    return paths;
}

static inline float layer_transmittance(float thickness, Vec3 w) {
    return expf(-thickness / max_float(fabsf(w.z), FLT_MIN));
}
