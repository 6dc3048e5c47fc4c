/* Repeated timings of one thing, and whether two sets of them can be told apart. */
#pragma once

#include <stdbool.h>

enum {
    TIMING_MAX_RUNS = 200
};

typedef struct Timing {
    int runs;
    double seconds[TIMING_MAX_RUNS]; /* In the order that they were taken. */
} Timing;

void timing_add(Timing *timing, double seconds);

/* All of these need at least one run. */
double timing_median(const Timing *timing);

/* The median absolute deviation, scaled to match a standard deviation. One stray run leaves it
 * where it was. */
double timing_spread(const Timing *timing);

/* Within one interleaved sweep: by over 1%, by over three standard errors of the gap, and with the
 * middle halves of the runs apart, since a few runs can agree by chance. */
bool timing_is_slower(const Timing *timing, const Timing *other);

/* Between two sweeps, which share no noise: as above, and even the fastest run is over 5% behind
 * the earlier median. */
bool timing_has_regressed(const Timing *timing, const Timing *earlier);
