/* Null-collision tracking through a volume: residual ratio tracking for transmittance (Novak, Selle
 * and Jarosz 2014), and spectral tracking for free flight (Kutz, Habel, Li and Novak 2017). */
#pragma once

#include "kernel/medium/dda.h"
#include "kernel/medium/medium.h"
#include "kernel/medium/volume.h"
#include "kernel/sampling/hash.h"

enum {
    /* A segment with more counts as opaque. It bounds the time that absurd densities can take. */
    MOST_COLLISIONS = 1 << 16,
};

/* A shadow ray that is dimmer plays Russian roulette. */
#define TRANSMITTANCE_ROULETTE 0.25f

/* A walk needs any number of draws, so they come from a stream and not from dimensions. */
INLINE float stream_draw(uint32_t *stream) {
    return unit_float(hash_mix(++*stream));
}

/* A stream for each segment of each ray of the path that has this `seed`. */
INLINE uint32_t segment_stream(Ray segment, uint32_t seed) {
    const Vec3 p = segment.origin;
    const uint32_t place = hash_combine(
        hash_combine(hash_combine(seed, float_bits(p.x)), float_bits(p.y)), float_bits(p.z));
    return hash_combine(place, float_bits(segment.t_min));
}

INLINE float optical_depth_from(float u) {
    return -logf(1.0f - u);
}

INLINE Rgb medium_extinction(const Medium *medium) {
    return rgb_add(medium->sigma_a, medium->sigma_s);
}

/* Each cell's least density is integrated exactly, and only the rest is tracked. The estimate never
 * rises, so one number, drawn first, plays roulette all along the way. */
OUTLINE Rgb volume_transmittance(const SceneView *scene, const Medium *shared, Ray segment,
                                 uint32_t stream) {
    const Medium medium = LOAD(*shared);
    const Volume *volume = &AT(scene->volumes, medium.volume);
    const Rgb extinction = medium_extinction(&medium);
    const float most = rgb_largest(extinction);
    const float least = min_float(extinction.r, min_float(extinction.g, extinction.b));
    const float cutoff = TRANSMITTANCE_ROULETTE * stream_draw(&stream);
    Dda walk = dda_begin(scene, volume, segment);
    Rgb ratio = rgb_grey(1.0f);
    float control = 0.0f, depth = optical_depth_from(stream_draw(&stream));
    for (int collisions = 0; dda_goes_on(&walk);) {
        const Majorant bounds = walk.bounds;
        const float rate = most * (bounds.high - bounds.low), from = walk.t;
        const bool collides = dda_step(scene, &walk, rate, &depth);
        control = fmaf(bounds.low, walk.t - from, control);
        if (collides) {
            const Coefficients local =
                volume_coefficients(scene, &medium, volume, dda_point(&walk));
            const Rgb residual =
                rgb_madd(extinction, -bounds.low, rgb_add(local.sigma_a, local.sigma_s));
            ratio = rgb_mul(ratio, rgb_saturate(rgb_madd(residual, -1.0f / rate, rgb_grey(1.0f))));
            depth = optical_depth_from(stream_draw(&stream));
            collisions++;
        }
        if (rgb_largest(ratio) * expf(-least * control) <= cutoff || collisions > MOST_COLLISIONS) {
            return rgb_grey(0.0f);
        }
    }
    const Rgb estimate = rgb_mul(ratio, rgb_exp(rgb_scale(extinction, -control)));
    const float largest = rgb_largest(estimate);
    return largest > cutoff ? rgb_scale(estimate, max_float(TRANSMITTANCE_ROULETTE / largest, 1.0f))
                            : rgb_grey(0.0f);
}

INLINE float collision_rate(float majorant, float least_rate) {
    return majorant > 0.0f ? max_float(majorant, least_rate) : 0.0f;
}

typedef struct FlightRequest {
    Ray segment;
    Rgb beta; /* The path's throughput. */
    Vec2 u;
    uint32_t stream;
    /* Tentative collisions across the box, at least, where it is not empty. In thin media more of
     * them gather emission and absorption with less noise. */
    float fewest_collisions;
    float roulette; /* A flight whose throughput falls under this share plays Russian roulette. */
} FlightRequest;

typedef struct VolumeFlight {
    FreeFlight flight;
    Rgb emitted;    /* The radiance that reaches the segment's start from along it. */
    bool is_random; /* False if the segment met only empty cells. */
} VolumeFlight;

/* Absorption lowers the weight and ends nothing. A collision scatters with the chance that keeps
 * the sum of the throughput's channels, which is the balance heuristic over all three, so no
 * channel gains more than three times. One stratified number makes all of those choices. */
OUTLINE VolumeFlight volume_sample_flight(const SceneView *scene, const Medium *shared,
                                          FlightRequest request) {
    const Medium medium = LOAD(*shared);
    const Volume *volume = &AT(scene->volumes, medium.volume);
    const float most = rgb_largest(medium_extinction(&medium));
    const bool glows = !rgb_is_black(volume->emission);
    const Rgb share = rgb_scale(request.beta, 1.0f / rgb_largest(request.beta));
    Dda walk = dda_begin(scene, volume, request.segment);
    const float least_rate = request.fewest_collisions * vec3_length(walk.in_box.direction);
    VolumeFlight result = {{false, 0.0f, rgb_grey(1.0f), {medium.g}}, rgb_grey(0.0f), false};
    Rgb weight = rgb_grey(1.0f);
    float depth = optical_depth_from(request.u.x), unscattered = 1.0f;
    for (int collisions = 0; dda_goes_on(&walk);) {
        const float majorant = most * walk.bounds.high;
        const float rate = collision_rate(majorant, least_rate);
        result.is_random |= majorant > 0.0f;
        if (!dda_step(scene, &walk, rate, &depth)) {
            continue;
        }
        const Coefficients local = volume_coefficients(scene, &medium, volume, dda_point(&walk));
        const Rgb absorbed = rgb_scale(local.sigma_a, 1.0f / rate);
        const Rgb scattered = rgb_scale(local.sigma_s, 1.0f / rate);
        const Rgb passed = rgb_saturate(rgb_sub(rgb_grey(1.0f), rgb_add(absorbed, scattered)));
        if (glows && !rgb_is_black(absorbed)) {
            const Rgb radiance =
                rgb_mul(absorbed, volume_emission(scene, volume, dda_point(&walk)));
            result.emitted = rgb_add(result.emitted, rgb_mul(weight, radiance));
        }
        const Rgb carried = rgb_mul(share, weight);
        const float to_scatter = rgb_mean(rgb_mul(carried, scattered));
        const float to_pass = rgb_mean(rgb_mul(carried, passed));
        const float kept = to_scatter + to_pass;
        if (!(kept > 0.0f) || ++collisions > MOST_COLLISIONS) {
            weight = rgb_grey(0.0f);
            break;
        }
        unscattered *= 1.0f - to_scatter / kept;
        if (to_scatter > 0.0f && (unscattered < 1.0f - request.u.y || to_pass == 0.0f)) {
            weight = rgb_scale(rgb_mul(weight, scattered), kept / to_scatter);
            result.flight.scatters = true;
            break;
        }
        weight = rgb_scale(rgb_mul(weight, passed), kept / to_pass);
        const float chance = rgb_largest(rgb_mul(share, weight)) / request.roulette;
        if (chance < 1.0f) {
            if (stream_draw(&request.stream) >= chance) {
                weight = rgb_grey(0.0f);
                break;
            }
            weight = rgb_scale(weight, 1.0f / chance);
        }
        depth = optical_depth_from(stream_draw(&request.stream));
    }
    result.flight.t = walk.start + walk.t;
    result.flight.weight = weight;
    return result;
}

INLINE float even_glow_share(float sigma_a, float sigma_s, float distance) {
    const float extinction = sigma_a + sigma_s;
    return sigma_a > 0.0f ? -expm1f(-extinction * distance) * (sigma_a / extinction) : 0.0f;
}

/* All the light that a segment of a MEDIUM_GLOWING sends to its start, in closed form. */
INLINE Rgb medium_even_glow(const SceneView *scene, const Medium *medium, Ray segment) {
    const float distance = ray_length(segment);
    return rgb_mul(AT(scene->volumes, medium->volume).emission,
                   rgb(even_glow_share(medium->sigma_a.r, medium->sigma_s.r, distance),
                       even_glow_share(medium->sigma_a.g, medium->sigma_s.g, distance),
                       even_glow_share(medium->sigma_a.b, medium->sigma_s.b, distance)));
}
