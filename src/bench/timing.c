#include "bench/timing.h"

#include <math.h>
#include <stdlib.h>

/* Both for normal noise. */
static const double DEVIATIONS_PER_MAD = 1.4826;
static const double MEDIAN_ERROR_PER_MEAN_ERROR = 1.2533;

static const double STANDARD_ERRORS = 3;
static const double LEAST_DIFFERENCE = 0.01;
static const double LEAST_REGRESSION = 0.05;

static int compare_seconds(const void *a, const void *b) {
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

static Timing sorted(Timing timing) {
    qsort(timing.seconds, timing.runs, sizeof *timing.seconds, compare_seconds);
    return timing;
}

void timing_add(Timing *timing, double seconds) {
    timing->seconds[timing->runs++] = seconds;
}

double timing_median(const Timing *timing) {
    const Timing order = sorted(*timing);
    return (order.seconds[(order.runs - 1) / 2] + order.seconds[order.runs / 2]) / 2;
}

double timing_spread(const Timing *timing) {
    const double median = timing_median(timing);
    Timing deviations = *timing;
    for (int i = 0; i < timing->runs; i++) {
        deviations.seconds[i] = fabs(timing->seconds[i] - median);
    }
    return DEVIATIONS_PER_MAD * timing_median(&deviations);
}

static double median_error(const Timing *timing) {
    return MEDIAN_ERROR_PER_MEAN_ERROR * timing_spread(timing) / sqrt(timing->runs);
}

bool timing_is_slower(const Timing *timing, const Timing *other) {
    const double noise = STANDARD_ERRORS * hypot(median_error(timing), median_error(other));
    const double base = timing_median(other);
    return timing_median(timing) - base > fmax(noise, LEAST_DIFFERENCE * base) &&
           sorted(*timing).seconds[(timing->runs - 1) / 4] >
               sorted(*other).seconds[other->runs - 1 - (other->runs - 1) / 4];
}

bool timing_has_regressed(const Timing *timing, const Timing *earlier) {
    const double fastest = sorted(*timing).seconds[0];
    return timing_is_slower(timing, earlier) &&
           fastest > (1 + LEAST_REGRESSION) * timing_median(earlier);
}
