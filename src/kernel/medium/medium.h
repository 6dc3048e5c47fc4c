/* Homogeneous media. Distances are drawn from scattering alone and absorption is a weight, so a
 * medium that only absorbs adds no noise. */
#pragma once

#include "kernel/medium/medium_types.h"
#include "math/vec.h"

INLINE Rgb medium_transmittance(const Medium *medium, float distance) {
    return rgb_exp(rgb_scale(rgb_add(medium->sigma_a, medium->sigma_s), -distance));
}

typedef struct MediumFlight {
    float distance; /* Less than the limit if it ends in a scattering. */
    Rgb weight;
} MediumFlight;

/* Draws from one channel, chosen by the path's throughput `beta`, and weights over all three. */
INLINE MediumFlight medium_fly(const Medium *medium, Rgb beta, float limit, Vec2 u) {
    const Rgb sigma_s = medium->sigma_s;
    const Rgb chance = rgb_scale(beta, 1.0f / (beta.r + beta.g + beta.b));
    const float sigma = u.y < chance.r ? sigma_s.r : u.y < 1.0f - chance.b ? sigma_s.g : sigma_s.b;
    MediumFlight flight;
    flight.distance = sigma > 0.0f ? min_float(-logf(1.0f - u.x) / sigma, limit) : limit;
    Rgb density = rgb_mul(chance, rgb_exp(rgb_scale(sigma_s, -flight.distance)));
    flight.weight = medium_transmittance(medium, flight.distance);
    if (flight.distance < limit) {
        density = rgb_mul(density, sigma_s);
        flight.weight = rgb_mul(flight.weight, sigma_s);
    }
    const float pdf = density.r + density.g + density.b;
    flight.weight = rgb_scale(flight.weight, pdf > 0.0f ? 1.0f / pdf : 0.0f);
    return flight;
}

/* Henyey and Greenstein 1941. `cosine` is that of the angle by which the light turns. */
INLINE float phase_eval(float g, float cosine) {
    const float base = max_float(fmaf(g, g - 2.0f * cosine, 1.0f), 1e-9f);
    return (0.25f * INV_PI) * fmaf(-g, g, 1.0f) / (base * sqrtf(base));
}

INLINE Vec3 phase_sample(float g, Vec3 direction, Vec2 u) {
    float cosine = fmaf(2.0f, u.x, -1.0f);
    if (fabsf(g) > 1e-3f) {
        const float root = fmaf(-g, g, 1.0f) / fmaf(g, cosine, 1.0f);
        cosine = clamp_float((fmaf(g, g, 1.0f) - square(root)) / (2.0f * g), -1.0f, 1.0f);
    }
    const float sine = complement_root(cosine);
    const float phi = 2.0f * PI * u.y;
    return frame_to_world(frame_around(direction),
                          vec3(sine * cosf(phi), sine * sinf(phi), cosine));
}
