/* Tests whether two sets of renders estimate the same image.
 *
 * Each channel is summed over half-overlapping squares of 4, 8, 16... pixels, up to the whole
 * frame, and each pair of sums gets Welch's t-test. Pixels have independent random numbers, so
 * their variances add. Every scale has an equal share of the false-alarm rate, which its tests
 * divide among them by Bonferroni's bound. */
#pragma once

#include "client/options.h"
#include "math/rect.h"
#include "regress/moments.h"

typedef struct BiasLimits {
    double false_alarm_rate; /* The chance that noise alone fails a case. */
    double max_bias;         /* The relative difference that passes on top of noise. */
    double max_uncertainty;  /* The most that `Bias.uncertainty` may be. */
} BiasLimits;

extern const BiasLimits bias_defaults;
extern const OptionTable bias_options; /* With offsets into a BiasLimits. */

/* One channel of one region, as means over its pixels. */
typedef struct BiasFinding {
    Rect region;
    int channel;
    double mean, reference_mean;
    double margin; /* The largest difference between them that passes. */
} BiasFinding;

typedef struct Bias {
    BiasFinding worst;
    double score;       /* Its difference over its margin: above 1 fails. */
    double uncertainty; /* The whole frame's margin over its mean. */
    Image map;          /* Half the mean squared score over the scales, at each pixel. */
} Bias;

/* Both have the same size and channels, and 2 runs or more. `bias` needs `bias_free` whatever the
 * result. */
bool bias_measure(const Moments *test, const Moments *reference, const BiasLimits *limits,
                  Bias *bias, Error *error);
void bias_free(Bias *bias);

/* Fails with STATUS_DIFFERENT for a bias, and for so much noise that a bias could hide in it. */
bool bias_check(const Bias *bias, const BiasLimits *limits, Error *error);
