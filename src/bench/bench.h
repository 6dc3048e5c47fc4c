/* Times one scene under many schedules. */
#pragma once

#include "bench/sweep.h"
#include "bench/timing.h"
#include "render/render.h"

typedef struct Configuration {
    Schedule asked;
    Error refusal; /* Why it was skipped; STATUS_OK if it was not. */

    const struct Configuration *without_overlap; /* NULL if there is no filter to hide. */
    uint64_t image_hash;
    Timing timing;
    Timing baseline; /* With no runs if there is none. */

    FrameResult frame; /* Of a run near the median. Its images are gone. */
    Span *spans;       /* The frame's, in order of their start. */
} Configuration;

/* Start with `render`, `version` and `runs`, and the rest zeroed. */
typedef struct Bench {
    Render *render;
    const char *version;
    int runs;
    Configuration *configurations; /* The sweep's, then twins that are timed but not listed. */
    size_t count, listed;
    const Configuration *best, *worst; /* Among the listed. */
    char *diagnosis; /* A line for each finding. The last gives the flags to use. */
} Bench;

/* Makes the configurations, and a twin with overlap off for each that lacks one. */
bool bench_configure(Bench *bench, const Sweep *sweep, Error *error);

/* Warms each configuration up and hashes its image, then times them in interleaved rounds. One that
 * does not fit is skipped. */
bool bench_run(Bench *bench, Error *error);

/* Finds the best and the worst. If all were skipped, fails with the first one's reason. */
bool bench_rank(Bench *bench, Error *error);

/* Fails with STATUS_DIFFERENT if any two configurations' raw images differ. */
bool bench_check_images(const Bench *bench, Error *error);
void bench_free(Bench *bench);

/* One frame in one pass, whose result the back end then holds. */
bool bench_frame(const Render *render, const FrameJob *job, const Schedule *schedule, Error *error);

bool configuration_was_timed(const Configuration *configuration);

/* The median. */
double configuration_seconds(const Configuration *configuration);

/* `so_far` may be NULL. */
const Configuration *configuration_faster(const Configuration *so_far, const Configuration *next);

/* The flags that were asked for, or "the default schedule". */
Label configuration_name(const Configuration *configuration);

/* The value that was used, or the one asked for where the device took no notice of it. */
Label configuration_value(const Bench *bench, const Configuration *configuration, Axis axis);
