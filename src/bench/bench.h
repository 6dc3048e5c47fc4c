/* Times one job under many schedules. */
#pragma once

#include "bench/sweep.h"
#include "bench/timing.h"
#include "bench/workload.h"

typedef struct Configuration {
    TesseraSchedule asked;
    Error refusal; /* Why it was skipped; STATUS_OK if it was not. */

    const struct Configuration *without_overlap; /* NULL if there is nothing to hide. */
    /* Different flags can come to one schedule. This is the fastest of those that share its own. */
    const struct Configuration *fastest_alike;
    uint64_t image_hash;
    Timing timing;
    Timing stage_timings[TESSERA_STAGE_COUNT];
    Timing baseline; /* With no runs if there is none. */
    Run run;         /* One near the median. */
} Configuration;

/* Start with the first four, and the rest zeroed. */
typedef struct Bench {
    const TesseraDeviceInfo *device;
    BenchJob job;
    const char *version;
    int runs;
    Configuration *configurations; /* The sweep's, then twins that are timed but not listed. */
    size_t count, listed;
    const Configuration *best, *worst; /* Among the listed. */
    /* On the CPU, over all runs: how long threads had work, and how long they were on a core. */
    double processor_seconds_wanted, processor_seconds_given;
    char *left_out;  /* What a standard sweep cut to save time, as sentences; or NULL. */
    char *diagnosis; /* A line for each finding. The last gives the flags to use. */
} Bench;

typedef struct SweepBudget {
    double seconds;
    bool may_lower_spp, may_crop;
} SweepBudget;

/* Finds by trial how much of the job fits, within what `budget` allows to change. If the least is
 * still too much, drops schedules from the end of `sweep`. */
bool bench_fit(Bench *bench, Workload *workload, SweepBudget budget, Sweep *sweep, Error *error);

/* Makes the configurations, and a twin with overlap off for each that lacks one. */
bool bench_configure(Bench *bench, const Sweep *sweep, Error *error);

/* Warms each configuration up and hashes its image, then times them in interleaved rounds. One that
 * does not fit is skipped. */
bool bench_run(Bench *bench, Workload *workload, bool quiet, Error *error);

/* Finds the best and the worst. If all were skipped, fails with the first one's reason. */
bool bench_rank(Bench *bench, Error *error);

/* Says in plain words what the figures show, after `bench_rank`. */
bool bench_diagnose(Bench *bench, Error *error);

/* Why the times may mislead, or nothing. */
Label bench_disturbance(const Bench *bench);

/* Fails with STATUS_DIFFERENT if any two configurations' raw images differ. */
bool bench_check_images(const Bench *bench, Error *error);
void bench_free(Bench *bench);

bool configuration_was_timed(const Configuration *configuration);

/* The median. */
double configuration_seconds(const Configuration *configuration);

/* Beyond the noise, after `bench_rank`. Of two that came to one schedule, neither is. */
bool configuration_is_slower(const Configuration *configuration, const Configuration *other);

/* Takes `run` over. */
void configuration_add_run(Configuration *configuration, Run run);

/* `so_far` may be NULL. */
const Configuration *configuration_faster(const Configuration *so_far, const Configuration *next);

/* The flags that were asked for, or "the default schedule". */
Label configuration_name(const Configuration *configuration);

/* The value that was used, or the one asked for where the device took no notice of it. */
Label configuration_value(const Bench *bench, const Configuration *configuration, SweepAxis axis);
