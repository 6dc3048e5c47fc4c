/* What the networks are told of a pixel: first of its samples, and later of the first estimate.
 * Nearly all of it is a ratio or a logarithm, so that it suits any brightness and any noise. */
#pragma once

#include "kernel/filter/window.h"

#define ALBEDO_FLOOR 0.05f

enum {
    NEIGHBOUR_RIGHT = 4,
    NEIGHBOUR_BELOW = 6,
};

/* The logarithm of a colour's brightness, and two of its hue. */
typedef struct Tones {
    float brightness, red, blue;
} Tones;

/* How a neighbour differs. */
typedef struct Gaps {
    float light, albedo, normal, depth;
} Gaps;

/* How a pixel stands out from the mean of the nine round it. */
typedef struct Detail {
    Rgb colour;
    float albedo;
    Vec3 normal;
    float depth;
} Detail;

typedef struct Description {
    Tones colour, albedo;
    Vec3 normal;
    float normal_spread, depth;
    float own_noise, local_noise, prominence, direct, spp;
    Detail detail;
    Gaps right, below;
} Description;

typedef struct EstimateReview {
    Tones estimate;
    Rgb residual;
    float raw_ratio, local_noise, spp, own_noise, direct_edge, scattered_share;
    Rgb near_residual;
    float far_residual;
    float near_gaps[DENOISE_NEIGHBOURS], far_gaps[DENOISE_NEIGHBOURS];
} EstimateReview;

static_assert(sizeof(Description) == SLAB_CHANNELS * sizeof(float) &&
                  sizeof(EstimateReview) == sizeof(Description),
              "each fills a slab");

/* `record` is one of those two. */
INLINE void slab_fill(Slab *slab, const void *record) {
    float values[SLAB_CHANNELS];
    memcpy(values, record, sizeof values);
    Slab narrow;
    UNROLL
    for (int i = 0; i < SLAB_CHANNELS; i++) {
        narrow.values[i] = half_narrow(values[i]);
    }
#ifdef __CUDACC__
    rows_store(slab, narrow);
#else
    *slab = narrow;
#endif
}

INLINE Tones tones_of(Rgb colour, float floor) {
    const float r = logf(max_float(colour.r, 0.0f) + floor);
    const float g = logf(max_float(colour.g, 0.0f) + floor);
    const float b = logf(max_float(colour.b, 0.0f) + floor);
    const Tones tones = {(r + g + b) / 6.0f + 0.7f, r - g, b - g};
    return tones;
}

INLINE float spp_tone(float spp) {
    return 0.5f * logf(min_float(spp, DENOISE_FITTED_SPP)) - 2.0f;
}

INLINE float relative_gap(float other, float own, float floor) {
    return (other - own) / (other + own + floor);
}

INLINE Rgb rgb_log_compress(Rgb colour, float scale) {
    return rgb(log_compress(colour.r * scale), log_compress(colour.g * scale),
               log_compress(colour.b * scale));
}

INLINE Gaps describe_gaps(const DenoiseWindow *window, int own, int other, float contrast) {
    const ShapeTexel shape = LOAD(window->shapes[own]), others = LOAD(window->shapes[other]);
    const float light =
        light_level(LOAD(window->raws[other]).colour) - light_level(LOAD(window->raws[own]).colour);
    const float albedo =
        relative_gap(rgb_mean(LOAD(window->albedos[other]).albedo),
                     rgb_mean(LOAD(window->albedos[own]).albedo), 2.0f * ALBEDO_FLOOR);
    const Gaps gaps = {
        .light = log_compress(light / contrast),
        .albedo = log_compress(20.0f * albedo),
        .normal = log_compress(10.0f * vec3_length(vec3_sub(others.normal, shape.normal))),
        .depth = log_compress(60.0f * relative_gap(others.depth, shape.depth, 0.01f)),
    };
    return gaps;
}

/* Of a pixel and its neighbours. */
typedef struct LocalMeans {
    Rgb colour;
    Vec3 normal;
    float variance, albedo, depth;
} LocalMeans;

INLINE LocalMeans local_means(const DenoiseWindow *window, int x, int y) {
    const float share = 1.0f / (DENOISE_NEIGHBOURS + 1);
    LocalMeans means;
    memset(&means, 0, sizeof means);
    UNROLL
    for (int i = 0; i <= DENOISE_NEIGHBOURS; i++) {
        const int index = window_neighbour(window, x, y, i, i < DENOISE_NEIGHBOURS);
        const RawTexel raw = LOAD(window->raws[index]);
        const ShapeTexel shape = LOAD(window->shapes[index]);
        means.colour = rgb_madd(raw.colour, share, means.colour);
        means.normal = vec3_add(means.normal, vec3_scale(shape.normal, share));
        means.variance += square(raw.noise) * share;
        means.albedo += rgb_mean(LOAD(window->albedos[index]).albedo) * share;
        means.depth += shape.depth * share;
    }
    return means;
}

/* Also makes the raw colour the first estimate. */
INLINE void window_describe(const DenoiseWindow *window, int x, int y) {
    const int own = window_index(window, x, y);
    const RawTexel raw = LOAD(window->raws[own]);
    const AlbedoTexel texel = LOAD(window->albedos[own]);
    const ShapeTexel shape = LOAD(window->shapes[own]);
    const LocalMeans means = local_means(window, x, y);
    const float spp = window_spp(window, x, y);
    const float light = light_level(raw.colour), mean = light_level(means.colour);
    const float contrast = sqrtf(means.variance) + 0.2f * mean * inverse_sqrt(spp);
    const float stain = (rgb_mean(texel.albedo) - means.albedo) / (means.albedo + ALBEDO_FLOOR);
    const Vec3 bend = vec3_scale(vec3_sub(shape.normal, means.normal), 20.0f);
    const Description description = {
        .colour = tones_of(raw.colour, DENOISE_DARK),
        .albedo = tones_of(texel.albedo, ALBEDO_FLOOR),
        .normal = shape.normal,
        .normal_spread = squash(10.0f * (1.0f - vec3_dot(shape.normal, shape.normal))),
        .depth = squash(logf(shape.depth + 0.01f)),
        .own_noise = log_compress(fabsf(raw.noise) / contrast),
        .local_noise = 0.5f * logf(contrast / mean) + 1.5f,
        .prominence = logf(light / mean),
        .direct = squash(texel.direct / light),
        .spp = spp_tone(spp),
        .detail = {rgb_log_compress(rgb_sub(raw.colour, means.colour), 1.0f / contrast),
                   log_compress(stain * mean / contrast),
                   vec3(log_compress(bend.x), log_compress(bend.y), log_compress(bend.z)),
                   log_compress(200.0f * relative_gap(shape.depth, means.depth, 0.01f))},
        .right = describe_gaps(window, own, window_neighbour(window, x, y, NEIGHBOUR_RIGHT, 1),
                               contrast),
        .below = describe_gaps(window, own, window_neighbour(window, x, y, NEIGHBOUR_BELOW, 1),
                               contrast),
    };
    slab_fill(&window->slots[SLOT_STATE][own], &description);
    const EstimateTexel estimate = {raw.colour, contrast};
    window->estimates[1][own] = estimate;
}

/* What the first estimate has left out of a pixel. */
INLINE Rgb window_residual(const DenoiseWindow *window, int index) {
    return rgb_sub(LOAD(window->raws[index]).colour, LOAD(window->estimates[0][index]).light);
}

/* Direct light goes round the filter, but the forecast must know that its edges are noisy. */
INLINE void window_review(const DenoiseWindow *window, int x, int y) {
    const int own = window_index(window, x, y);
    const EstimateTexel *estimates = window->estimates[0];
    const EstimateTexel estimate = LOAD(estimates[own]);
    const RawTexel raw = LOAD(window->raws[own]);
    const float spp = window_spp(window, x, y), light = light_level(estimate.light);
    const float direct = window->albedos[own].direct, scale = 1.0f / estimate.contrast;
    EstimateReview review;
    Rgb near_sum = rgb_grey(0.0f);
    float far_sum = 0.0f, edge_sum = 0.0f;
    UNROLL
    for (int i = 0; i < DENOISE_NEIGHBOURS; i++) {
        const int near = window_neighbour(window, x, y, i, 1);
        const int far = window_neighbour(window, x, y, i, REVIEW_STRIDE);
        near_sum = rgb_add(near_sum, window_residual(window, near));
        far_sum += rgb_mean(window_residual(window, far));
        edge_sum += fabsf(window->albedos[near].direct - direct);
        review.near_gaps[i] =
            log_compress(3.0f * scale * (light_level(LOAD(estimates[near]).light) - light));
        review.far_gaps[i] = log_compress(
            4.0f * sqrtf(spp) * relative_gap(light_level(LOAD(estimates[far]).light), light, 0.0f));
    }
    review.estimate = tones_of(estimate.light, DENOISE_DARK);
    review.residual = rgb_log_compress(window_residual(window, own), scale);
    review.raw_ratio = logf(light_level(raw.colour) / light);
    review.local_noise = 0.5f * logf(estimate.contrast / light) + 1.5f;
    review.spp = spp_tone(spp);
    review.own_noise = log_compress(fabsf(raw.noise) * scale);
    review.direct_edge =
        0.5f * log_compress(30.0f / DENOISE_NEIGHBOURS * edge_sum / (light + direct));
    review.scattered_share = 0.5f * logf(light / (light + direct));
    review.near_residual = rgb_log_compress(near_sum, 2.0f / DENOISE_NEIGHBOURS * scale);
    review.far_residual = log_compress(far_sum * (2.0f / DENOISE_NEIGHBOURS) * scale);
    slab_fill(&window->slots[SLOT_CHOICES][own], &review);
}
