/* One call's share of a frame, and what it reports. */
#pragma once

#include "kernel/film/film_types.h"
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

typedef struct TraceCounts {
    int64_t rays;
    int64_t discarded_samples; /* Not finite, or capped. */
} TraceCounts;
