/* One stage of the filter, on either side of its convolutions. Pixels offer their light to several
 * weighted blurs, then each chooses a blend of the results. That gives every pixel a kernel of its
 * own from a few fixed ones, as in Fan et al. 2021, Real-time Monte Carlo Denoising with Weight
 * Sharing Kernel Prediction Network. */
#pragma once

#include "denoise/describe.h"
#include "denoise/kernel.h"

/* What a pixel adds to each of its own means, so that none is 0 / 0 or mostly rounding error. */
#define DENOISE_SELF_WEIGHT 0.01f

/* What a pixel keeps from stage to stage. */
typedef struct DenoisePixel {
    alignas(16) float state[DENOISE_STATE];
    Rgb raw, estimate, albedo;
    Vec3 normal;
    float sensitivity; /* 1 over the relative change that counts as large. */
} DenoisePixel;

/* The terms of one weighted mean: as offered, or summed under the head's kernel. */
typedef struct HeadTerms {
    Rgb light;
    float weight;
} HeadTerms;

/* One pixel of each plane that is convolved. */
typedef union StagePlanes {
    struct {
        HeadTerms heads[DENOISE_HEADS];
        Vec2 probes[DENOISE_PROBES];
    } named;
    Complex values[DENOISE_PLANES];
} StagePlanes;

/* Where the estimate stands, by itself and against the raw pixel. */
typedef struct Progress {
    float brightness, residual;
} Progress;

typedef union Summary {
    struct {
        float state[DENOISE_STATE];
        Progress progress;
        Rgb albedo;
        Vec3 normal;
    } named;
    float values[SUMMARY_SIZE];
} Summary;

typedef union Offer {
    struct {
        float weights[DENOISE_HEADS];
        Vec2 probes[DENOISE_PROBES];
        float rawness, sensitivity;
    } named;
    float values[OFFER_SIZE];
} Offer;

/* How a head's mean differs from the pixel. */
typedef struct HeadEvidence {
    float brightening, distance, support;
} HeadEvidence;

typedef union Evidence {
    struct {
        float state[DENOISE_STATE];
        HeadEvidence heads[DENOISE_HEADS];
        Vec2 probes[DENOISE_PROBES];
        Progress progress;
    } named;
    float values[EVIDENCE_SIZE];
} Evidence;

typedef union Choice {
    struct {
        float scores[DENOISE_CANDIDATES]; /* The heads, the estimate, the raw pixel. */
        float gain;
        float update[DENOISE_STATE];
    } named;
    float values[CHOICE_SIZE];
} Choice;

INLINE Progress stage_progress(const DenoisePixel *pixel, float root_spp) {
    const float light = light_level(pixel->estimate);
    const Progress progress = {
        logf(light), squash(root_spp * relative_gap(light_level(pixel->raw), light, 0.0f))};
    return progress;
}

INLINE Rgb stage_tint(const StageWeights *weights, const DenoisePixel *pixel, int head) {
    return rgb_add(pixel->albedo, rgb_grey(weights->tint[head]));
}

INLINE StagePlanes stage_offer(const StageWeights *weights, DenoisePixel *pixel, float root_spp) {
    Summary summary;
    memcpy(summary.named.state, pixel->state, sizeof pixel->state);
    summary.named.progress = stage_progress(pixel, root_spp);
    summary.named.albedo = pixel->albedo;
    summary.named.normal = pixel->normal;
    Offer offer;
    layer_apply(weights->offer, summary.values, SUMMARY_SIZE, offer.values, OFFER_SIZE);

    const Rgb light = rgb_lerp(pixel->estimate, pixel->raw, sigmoid(offer.named.rawness));
    StagePlanes planes;
    UNROLL
    for (int head = 0; head < DENOISE_HEADS; head++) {
        const float weight = sigmoid(offer.named.weights[head]);
        const Rgb tint = stage_tint(weights, pixel, head);
        planes.named.heads[head].light =
            rgb_scale(rgb(light.r / tint.r, light.g / tint.g, light.b / tint.b), weight);
        planes.named.heads[head].weight = weight;
    }
    memcpy(planes.named.probes, offer.named.probes, sizeof planes.named.probes);
    pixel->sensitivity = root_spp * expf(3.0f * squash(offer.named.sensitivity));
    return planes;
}

/* Also gives the head's mean, less the estimate. */
INLINE HeadEvidence stage_weigh_head(const DenoisePixel *pixel, HeadTerms sums, Rgb tint,
                                     Rgb *change) {
    const float total = sums.weight + DENOISE_SELF_WEIGHT;
    *change =
        rgb_scale(rgb_madd(pixel->estimate, -sums.weight, rgb_mul(sums.light, tint)), 1.0f / total);
    const Rgb relative = rgb_scale(*change, pixel->sensitivity / light_level(pixel->estimate));
    const HeadEvidence evidence = {
        .brightening = squash(rgb_mean(relative)),
        .distance = logf(1.0f + square(relative.r) + square(relative.g) + square(relative.b)),
        .support = logf(total),
    };
    return evidence;
}

INLINE void scores_to_shares(float scores[DENOISE_CANDIDATES]) {
    float best = scores[0], sum = 0.0f;
    UNROLL
    for (int i = 1; i < DENOISE_CANDIDATES; i++) {
        best = max_float(best, scores[i]);
    }
    UNROLL
    for (int i = 0; i < DENOISE_CANDIDATES; i++) {
        scores[i] = expf(scores[i] - best);
        sum += scores[i];
    }
    UNROLL
    for (int i = 0; i < DENOISE_CANDIDATES; i++) {
        scores[i] /= sum;
    }
}

/* `gain` lets the blurs make up for the light of fireflies that they leave out. */
INLINE Rgb stage_blend(const DenoisePixel *pixel, const Rgb changes[DENOISE_HEADS],
                       const float shares[DENOISE_CANDIDATES], float gain) {
    Rgb blend = rgb_madd(pixel->estimate, shares[DENOISE_HEADS],
                         rgb_scale(pixel->raw, shares[DENOISE_HEADS + 1]));
    UNROLL
    for (int head = 0; head < DENOISE_HEADS; head++) {
        blend = rgb_madd(rgb_add(pixel->estimate, changes[head]), gain * shares[head], blend);
    }
    return blend;
}

INLINE void stage_choose(const StageWeights *weights, DenoisePixel *pixel, const StagePlanes *sums,
                         float root_spp) {
    Evidence evidence;
    Rgb changes[DENOISE_HEADS];
    memcpy(evidence.named.state, pixel->state, sizeof pixel->state);
    UNROLL
    for (int head = 0; head < DENOISE_HEADS; head++) {
        evidence.named.heads[head] = stage_weigh_head(
            pixel, sums->named.heads[head], stage_tint(weights, pixel, head), &changes[head]);
    }
    memcpy(evidence.named.probes, sums->named.probes, sizeof evidence.named.probes);
    evidence.named.progress = stage_progress(pixel, root_spp);
    Choice choice;
    block_apply(weights->choose, evidence.values, EVIDENCE_SIZE, choice.values, CHOICE_SIZE);

    UNROLL
    for (int head = 0; head < DENOISE_HEADS; head++) {
        choice.named.scores[head] -= 0.5f * evidence.named.heads[head].distance;
    }
    scores_to_shares(choice.named.scores);
    const float gain = 1.0f + squash(choice.named.gain) / (root_spp + 1.0f);
    pixel->estimate = stage_blend(pixel, changes, choice.named.scores, gain);
    UNROLL
    for (int i = 0; i < DENOISE_STATE; i++) {
        pixel->state[i] += choice.named.update[i];
    }
}
