/* One stage of the filter, on either side of its convolutions. Pixels offer their light to several
 * weighted blurs, then each chooses a blend of the results. That gives every pixel a kernel of its
 * own from a few fixed ones, as in Fan et al. 2021, Real-time Monte Carlo Denoising with Weight
 * Sharing Kernel Prediction Network. */
#pragma once

#include "kernel/filter/describe.h"
#include "kernel/filter/kernel.h"

/* What a pixel adds to each of its own means, so that none is 0 / 0 or mostly rounding error. */
#define DENOISE_SELF_WEIGHT 0.01f

/* What a pixel keeps from stage to stage. */
typedef struct DenoisePixel {
    float state[DENOISE_STATE];
    Rgb raw, estimate, albedo;
    Vec3 normal;
    float contrast;    /* The difference in light that noise alone would explain. */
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
ASSERT_FULLY_NAMED(StagePlanes);

/* Where the estimate stands, by itself and against the raw pixel. */
typedef struct Progress {
    float brightness, residual, surprise;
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
ASSERT_FULLY_NAMED(Summary);

typedef union Offer {
    struct {
        float weights[DENOISE_HEADS];
        Vec2 probes[DENOISE_PROBES];
        float rawness, sensitivity;
    } named;
    float values[OFFER_SIZE];
} Offer;
ASSERT_FULLY_NAMED(Offer);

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
ASSERT_FULLY_NAMED(Evidence);

typedef union Choice {
    struct {
        float scores[DENOISE_CANDIDATES]; /* The heads, the estimate, the raw pixel. */
        float nudges[DENOISE_HEADS];
        float gain;
        float state[DENOISE_STATE];
    } named;
    float values[CHOICE_SIZE];
} Choice;
ASSERT_FULLY_NAMED(Choice);

INLINE Progress stage_progress(const DenoisePixel *pixel, float root_spp) {
    const float light = light_level(pixel->estimate), raw = light_level(pixel->raw);
    const Progress progress = {
        .brightness = logf(light),
        .residual = squash(root_spp * relative_gap(raw, light, 0.0f)),
        .surprise = logf(1.0f + square(2.0f * (raw - light) / pixel->contrast)),
    };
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
    memset(&offer, 0, sizeof offer);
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

INLINE void scores_to_shares(const float scores[DENOISE_CANDIDATES],
                             float shares[DENOISE_CANDIDATES]) {
    float best = scores[0], sum = 0.0f;
    UNROLL
    for (int i = 1; i < DENOISE_CANDIDATES; i++) {
        best = max_float(best, scores[i]);
    }
    UNROLL
    for (int i = 0; i < DENOISE_CANDIDATES; i++) {
        shares[i] = expf(scores[i] - best);
        sum += shares[i];
    }
    UNROLL
    for (int i = 0; i < DENOISE_CANDIDATES; i++) {
        shares[i] /= sum;
    }
}

/* Taking more than half away would leave black specks beside highlights. */
INLINE float nudged(float value, float nudge) {
    return value + max_float(nudge, -0.5f * fabsf(value));
}

/* Nudges may push a head's share below 0, which undoes some of the blur on a slope or a ridge. The
 * gain makes up for light that the blurs leave out, such as that of fireflies. */
INLINE Rgb stage_blend(const DenoisePixel *pixel, const Rgb changes[DENOISE_HEADS],
                       const Choice *choice, float root_spp) {
    float shares[DENOISE_CANDIDATES];
    scores_to_shares(choice->named.scores, shares);
    const float kept = shares[DENOISE_HEADS], raw = shares[DENOISE_HEADS + 1];
    const float blurred_share = 1.0f - kept - raw;
    Rgb blurred = rgb_scale(pixel->estimate, blurred_share);
    Rgb nudge = rgb_grey(0.0f);
    UNROLL
    for (int head = 0; head < DENOISE_HEADS; head++) {
        blurred = rgb_madd(changes[head], shares[head], blurred);
        nudge = rgb_madd(changes[head], squash(choice->named.nudges[head]), nudge);
    }
    nudge = rgb_scale(nudge, 0.25f * blurred_share);
    blurred =
        rgb(nudged(blurred.r, nudge.r), nudged(blurred.g, nudge.g), nudged(blurred.b, nudge.b));
    const float gain = 1.0f + 3.0f * squash(choice->named.gain) / (root_spp + 3.0f);
    return rgb_madd(blurred, gain, rgb_madd(pixel->estimate, kept, rgb_scale(pixel->raw, raw)));
}

/* What the network's outputs are added to: heads count less the further their means are. */
INLINE Choice stage_default_choice(const Evidence *evidence) {
    Choice choice;
    memset(&choice, 0, sizeof choice);
    memcpy(choice.named.state, evidence->named.state, sizeof choice.named.state);
    UNROLL
    for (int head = 0; head < DENOISE_HEADS; head++) {
        choice.named.scores[head] = -0.5f * evidence->named.heads[head].distance;
    }
    return choice;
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
    Choice choice = stage_default_choice(&evidence);
    block_apply(weights->choose, evidence.values, EVIDENCE_SIZE, choice.values, CHOICE_SIZE);
    pixel->estimate = stage_blend(pixel, changes, &choice, root_spp);
    memcpy(pixel->state, choice.named.state, sizeof pixel->state);
}
