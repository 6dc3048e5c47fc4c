/* One call's share of a frame, and what it reports. */
#pragma once

#include "kernel/film/silhouette.h"
#include "kernel/settings.h"

/* A range of samples for every pixel of `area`, which lies inside the film's. */
typedef struct TraceWork {
    Rect area;
    uint32_t first_sample, sample_count;
} TraceWork;

/* One of a list of works, as an adaptive pass has for the cells of a tile. */
typedef struct TraceRun {
    TraceWork work;
    uint32_t samples_before; /* In the list. It wraps round. */
} TraceRun;

/* A pass's samples of the film's pixels that get no rays. */
typedef struct BackgroundWork {
    Silhouette traced;
    uint32_t first_sample, sample_count; /* Unless the film has cells. */
    bool is_only_counted; /* Every one would add a weight of 1 to the pixel's transparency. */
} BackgroundWork;

typedef struct TraceCounts {
    int64_t rays;
    int64_t discarded_samples; /* Not finite, or capped. */
} TraceCounts;
