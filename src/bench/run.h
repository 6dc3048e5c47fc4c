/* One run of the work that is timed: what it did, and when. */
#pragma once

#include "client/job_record.h"

typedef struct Run {
    double seconds;
    double processor_seconds; /* That the process's threads were given. */
    size_t frames;
    uint64_t samples, rays;
    size_t peak_device_bytes;
    double host_seconds[HOST_STAGE_COUNT]; /* Summed over threads. */

    /* Of the first frame, as in TesseraFrameInfo. */
    TesseraSchedule schedule;
    int tiles;
    double occupancy;
    int resident_blocks;
    uint64_t launches, launched_blocks;

    /* In seconds from the start of the run. The device's are in order of their start. */
    TesseraSpan *spans;
    size_t span_count;
    HostSpan *host_spans;
    size_t host_span_count;
} Run;

/* Takes the host's spans from `record`. `start` is a reading of the clock. */
bool run_from_record(JobRecord *record, double start, double seconds, Run *run, Error *error);
void run_free(Run *run);

/* How long at least one span of the stages from `first` to `last` was open. */
double run_busy_seconds(const Run *run, TesseraStage first, TesseraStage last);

/* The mean number of kernels, or threads, at work while any is. */
double run_mean_in_flight(const Run *run);

/* The time with no kernel running, by the host stage that the next kernel was waiting for. */
typedef struct IdleTime {
    double waiting[HOST_STAGE_COUNT];
    double other; /* Launches, copies and hand-overs. */
    double total;
} IdleTime;

bool run_idle_time(const Run *run, IdleTime *idle, Error *error);
