/* Media, as the rest of transport sees them: `medium_scatters`, `medium_transmittance` and
 * `medium_sample_free_flight` over a segment of a ray, and the phase function where a flight ends.
 * These are for media that are the same everywhere; tracking.h has the others. */
#pragma once

#include "kernel/medium/medium_types.h"
#include "kernel/ray.h"

/* Henyey and Greenstein 1941. */
typedef struct Phase {
    float g;
} Phase;

typedef struct FreeFlight {
    bool scatters; /* Before the segment's end. */
    float t;
    Rgb weight;
    Phase phase;
} FreeFlight;

INLINE bool medium_scatters(const Medium *medium) {
    return !rgb_is_black(medium->sigma_s);
}

INLINE Rgb homogeneous_transmittance(const Medium *medium, float distance) {
    return rgb_exp(rgb_scale(rgb_add(medium->sigma_a, medium->sigma_s), -distance));
}

INLINE Rgb medium_transmittance(const Medium *medium, Ray segment) {
    return homogeneous_transmittance(medium, ray_length(segment));
}

/* Distances are drawn from scattering alone, so absorption adds no noise. It draws from one
 * channel, chosen by the path's throughput `beta`, and weights over all three. */
INLINE FreeFlight medium_sample_free_flight(const Medium *medium, Ray segment, Rgb beta, Vec2 u) {
    const float limit = ray_length(segment);
    const Rgb sigma_s = medium->sigma_s;
    const Rgb chance = rgb_scale(beta, 1.0f / (beta.r + beta.g + beta.b));
    const float sigma = u.y < chance.r ? sigma_s.r : u.y < 1.0f - chance.b ? sigma_s.g : sigma_s.b;
    const float distance = sigma > 0.0f ? min_float(-logf(1.0f - u.x) / sigma, limit) : limit;
    Rgb density = rgb_mul(chance, rgb_exp(rgb_scale(sigma_s, -distance)));
    FreeFlight flight = {distance < limit,
                         segment.t_min + distance,
                         homogeneous_transmittance(medium, distance),
                         {medium->g}};
    if (flight.scatters) {
        density = rgb_mul(density, sigma_s);
        flight.weight = rgb_mul(flight.weight, sigma_s);
    }
    const float pdf = density.r + density.g + density.b;
    flight.weight = rgb_scale(flight.weight, pdf > 0.0f ? 1.0f / pdf : 0.0f);
    return flight;
}

/* `cosine` is that of the angle by which the light turns. */
INLINE float phase_eval(Phase phase, float cosine) {
    const float g = phase.g;
    const float base = max_float(fmaf(g, g - 2.0f * cosine, 1.0f), 1e-9f);
    return (0.25f * INV_PI) * fmaf(-g, g, 1.0f) / (base * sqrtf(base));
}

INLINE Vec3 phase_sample(Phase phase, Vec3 direction, Vec2 u) {
    const float g = phase.g;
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
