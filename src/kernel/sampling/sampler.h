/* Random numbers as a pure function of seed, pixel, sample index and dimension.
 *
 * Sobol points follow Burley 2020, Practical Hash-based Owen Scrambling: every pair of dimensions
 * is the first two Sobol dimensions, shuffled and scrambled afresh. Even and odd samples draw on
 * different sequences, so that the film's halves are independent. */
#pragma once

#include "kernel/sampling/hash.h"
#include "kernel/sampling/philox.h"
#include "kernel/settings.h"

/* A draw's place among those of one scattering. */
typedef enum Dimension {
    DIMENSION_PIXEL,
    DIMENSION_LENS,
    DIMENSION_MEDIUM,
    DIMENSION_LIGHT,
    DIMENSION_DIRECTION,
    DIMENSION_LIGHT_SPARE,
    DIMENSION_MATERIAL,
    DIMENSION_ROULETTE,
    DIMENSION_COUNT,
} Dimension;

enum {
    SOBOL_INDEX_BITS = 20 /* Those that differ between the samples of one half. */
};

typedef struct Sampler {
    SamplerKind kind;
    uint32_t seed, pixel, sample;
    uint32_t first_dimension;
    uint32_t sequence; /* Names the Sobol sequence of this pixel and half. */
} Sampler;

INLINE Sampler sampler_make(const TraceSettings *settings, uint32_t pixel, uint32_t sample,
                            uint32_t depth) {
    const uint32_t half = sample & 1;
    const Sampler sampler = {
        .kind = settings->sampler,
        .seed = settings->seed,
        .pixel = pixel,
        .sample = sample,
        .first_dimension = depth * DIMENSION_COUNT,
        .sequence = hash_mix(hash_mix(settings->seed) ^ (pixel << 1 | half)),
    };
    return sampler;
}

/* Flips each bit by a hash of the bits below it: Owen scrambling of a reversed fraction. The
 * constants are Vegdahl's, from Building a Better LK Hash. */
INLINE uint32_t scramble_upwards(uint32_t x, uint32_t seed) {
    x ^= x * 0x3d20adeaU;
    x = (x + seed) * (seed >> 16 | 1);
    x ^= x * 0x05526c56U;
    return x ^ x * 0x53a22864U;
}

/* Sobol's second dimension, reversed. Its matrix is Pascal's triangle modulo 2. */
INLINE uint32_t sobol_second_reversed(uint32_t index) {
    index ^= index >> 1 & 0x55555555U;
    index ^= index >> 2 & 0x33333333U;
    index ^= index >> 4 & 0x0f0f0f0fU;
    index ^= index >> 8 & 0x00ff00ffU;
    return index ^ index >> 16;
}

INLINE uint32_t sobol_shuffle(uint32_t index, uint32_t seed) {
    return bits_reverse(scramble_upwards(bits_reverse(index), seed));
}

INLINE Vec2 sobol_pair(uint32_t index, uint32_t seed) {
    const uint32_t shuffled = sobol_shuffle(index, seed);
    const uint32_t seed_x = (seed ^ seed >> 15) * 0x2c1b3c6dU;
    const uint32_t seed_y = (seed_x ^ seed_x >> 15) * 0x297a2d39U;
    const uint32_t x = scramble_upwards(shuffled, seed_x);
    const uint32_t y = scramble_upwards(sobol_second_reversed(shuffled), seed_y);
    return vec2(unit_float(bits_reverse(x)), unit_float(bits_reverse(y)));
}

INLINE Vec2 sampler_philox(const Sampler *sampler, Dimension dimension) {
    const uint64_t subsequence = (uint64_t)sampler->pixel << 32 | sampler->sample;
    const PhiloxPair pair =
        philox_pair(sampler->seed, subsequence, sampler->first_dimension + dimension);
    return vec2(unit_float(pair.first), unit_float(pair.second));
}

INLINE Vec2 sampler_stratified(const Sampler *sampler, Dimension dimension) {
    if (sampler->kind == SAMPLER_INDEPENDENT) {
        return sampler_philox(sampler, dimension);
    }
    const uint32_t seed = hash_combine(sampler->sequence, sampler->first_dimension + dimension);
    return sobol_pair(sampler->sample >> 1, seed);
}

/* For choices that gain too little from stratification to pay for it. */
INLINE Vec2 sampler_plain(const Sampler *sampler, Dimension dimension) {
    if (sampler->kind == SAMPLER_INDEPENDENT) {
        return sampler_philox(sampler, dimension);
    }
    const uint32_t path = hash_combine(~sampler->sequence, sampler->sample);
    const uint32_t bits = hash_combine(path, sampler->first_dimension + dimension);
    return vec2(unit_float(bits), unit_float(hash_mix(bits)));
}

/* Sobol's third dimension, reversed: that of the polynomial x^2 + x + 1. */
INLINE uint32_t sobol_third_reversed(uint32_t index) {
    uint32_t sum = 0, column = 1, next = 3;
    UNROLL
    for (int bit = 0; bit < SOBOL_INDEX_BITS; bit++) {
        const uint32_t after = next ^ column ^ column << 2;
        sum ^= index >> bit & 1 ? column : 0;
        column = next;
        next = after;
    }
    return sum;
}

/* From 0 to 1 while the shutter is open. It is stratified together with the place in the pixel. */
INLINE float sample_time(const TraceSettings *settings, uint32_t pixel, uint32_t sample) {
    if (settings->sampler == SAMPLER_INDEPENDENT) {
        const Sampler before_first = sampler_make(settings, pixel, sample, UINT32_MAX);
        return sampler_philox(&before_first, DIMENSION_PIXEL).x;
    }
    const uint32_t seed =
        hash_combine(sampler_make(settings, pixel, sample, 0).sequence, DIMENSION_PIXEL);
    const uint32_t index = sobol_shuffle(sample >> 1, seed);
    return unit_float(bits_reverse(scramble_upwards(sobol_third_reversed(index), hash_mix(seed))));
}
