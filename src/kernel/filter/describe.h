/* What the network is first told of a pixel and of the eight round it. Nearly all of it is a ratio
 * or a logarithm, so that it suits any brightness. */
#pragma once

#include "kernel/filter/network.h"
#include "kernel/filter/sample.h"

#define DENOISE_QUIET 0.003f /* The least relative noise that the network tells from none. */
#define ALBEDO_FLOOR 0.05f

/* The logarithm of a colour's brightness, and two of its hue. */
typedef struct Tones {
    float brightness, red, blue;
} Tones;

/* How a neighbour differs, each from -1 to 1. */
typedef struct Gaps {
    float light, albedo, normal, depth;
} Gaps;

typedef union Description {
    struct {
        Tones colour, albedo;
        Vec3 normal;
        float normal_spread, depth;
        float own_noise, local_noise, prominence, direct, spp;
        Gaps gaps[DENOISE_NEIGHBOURS];
    } named;
    float values[DESCRIPTION_SIZE];
} Description;
ASSERT_FULLY_NAMED(Description);

INLINE Tones tones_of(Rgb colour, float floor) {
    const float r = logf(max_float(colour.r, 0.0f) + floor);
    const float g = logf(max_float(colour.g, 0.0f) + floor);
    const float b = logf(max_float(colour.b, 0.0f) + floor);
    const Tones tones = {(r + g + b) / 6.0f + 0.7f, r - g, b - g};
    return tones;
}

/* Negative lobes of the pixel filter can push a mean out of range. */
INLINE Vec3 normal_in_range(Vec3 normal) {
    return vec3_min(vec3_max(normal, vec3(-1.0f, -1.0f, -1.0f)), vec3(1.0f, 1.0f, 1.0f));
}

/* In rows, from the top left. `centre` is in rows of `stride` samples. */
INLINE const DenoiseSample *sample_neighbour(const DenoiseSample *centre, int stride, int index) {
    const int cell = index + (index >= DENOISE_NEIGHBOURS / 2);
    return centre + ((cell / 3 - 1) * stride + cell % 3 - 1);
}

INLINE float relative_gap(float other, float own, float floor) {
    return (other - own) / (other + own + floor);
}

INLINE Gaps describe_gaps(const DenoiseSample *own, const DenoiseSample *other, float contrast) {
    const float albedo = relative_gap(max_float(rgb_mean(other->albedo), 0.0f),
                                      max_float(rgb_mean(own->albedo), 0.0f), 2.0f * ALBEDO_FLOOR);
    const Gaps gaps = {
        .light = squash((light_level(other->colour) - light_level(own->colour)) / contrast),
        .albedo = squash(10.0f * albedo),
        .normal = squash(6.0f * vec3_length(vec3_sub(other->normal, own->normal))),
        .depth = squash(60.0f * relative_gap(fabsf(other->depth), fabsf(own->depth), 0.01f)),
    };
    return gaps;
}

/* Also gives the difference in light that noise alone would explain. */
INLINE Description describe(const DenoiseSample *centre, int stride, float spp, float *contrast) {
    const DenoiseSample own = sample_bounded(*centre);
    const float light = light_level(own.colour);
    float light_sum = light, noise_sum = square(own.noise);
    UNROLL
    for (int i = 0; i < DENOISE_NEIGHBOURS; i++) {
        const DenoiseSample other = sample_bounded(*sample_neighbour(centre, stride, i));
        light_sum += light_level(other.colour);
        noise_sum += square(other.noise);
    }
    const float mean = light_sum / (DENOISE_NEIGHBOURS + 1);
    const float spread = sqrtf(noise_sum / (DENOISE_NEIGHBOURS + 1));

    Description description;
    description.named.colour = tones_of(own.colour, DENOISE_DARK);
    description.named.albedo = tones_of(own.albedo, ALBEDO_FLOOR);
    description.named.normal = normal_in_range(own.normal);
    description.named.normal_spread = squash(10.0f * (1.0f - vec3_dot(own.normal, own.normal)));
    description.named.depth = squash(logf(fabsf(own.depth) + 0.01f));
    description.named.own_noise = 0.5f * logf(fabsf(own.noise) / light + DENOISE_QUIET) + 1.5f;
    description.named.local_noise = 0.5f * logf(spread / mean + DENOISE_QUIET) + 1.0f;
    description.named.prominence = logf(light / mean);
    description.named.direct = squash(max_float(rgb_mean(own.direct), 0.0f) / light);
    description.named.spp = 0.5f * logf(spp) - 1.5f;
    *contrast = 2.0f * spread + 0.3f * mean * inverse_sqrt(spp);
    UNROLL
    for (int i = 0; i < DENOISE_NEIGHBOURS; i++) {
        const DenoiseSample other = sample_bounded(*sample_neighbour(centre, stride, i));
        description.named.gaps[i] = describe_gaps(&own, &other, *contrast);
    }
    return description;
}

/* Light above the ceiling goes round the filter, if both halves or two neighbours bear it out.
 * Otherwise it is a firefly, and is dropped. */
INLINE Rgb sample_excess(const DenoiseSample *centre, int stride, uint32_t spp) {
    const float kept = light_kept(centre->colour);
    if (kept == 1.0f) {
        return rgb_grey(0.0f);
    }
    float brightest = 0.0f, second = 0.0f;
    for (int i = 0; i < DENOISE_NEIGHBOURS; i++) {
        const float other = rgb_mean(sample_neighbour(centre, stride, i)->colour);
        second = max_float(second, min_float(other, brightest));
        brightest = max_float(brightest, other);
    }
    const float agreed = spp > 1 ? rgb_mean(centre->colour) - fabsf(centre->noise) : 0.0f;
    const float trust = saturate_float(4.0f * max_float(agreed, second) * kept / DENOISE_CEILING);
    return rgb_scale(centre->colour, (1.0f - kept) * square(trust));
}
