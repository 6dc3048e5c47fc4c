/* What a job of any number of frames did, and when: the source of --stats and --timeline. */
#pragma once

#include <pthread.h>

#include "client/busy_time.h"
#include "client/renderer.h"

typedef enum HostStage {
    HOST_LOAD,
    HOST_COMPILE,
    HOST_PREPARE, /* Making a view, metering its light, and copying it to the device. */
    HOST_WRITE,
    HOST_STAGE_COUNT,
} HostStage;

const char *host_stage_name(HostStage stage);

/* Times are readings of the clock. */
typedef struct HostSpan {
    HostStage stage;
    int thread;
    size_t scene; /* In the order that they were started. */
    double start, end;
} HostSpan;

typedef struct DeviceSpan {
    TesseraSpan span; /* Here its times are readings of the clock too. */
    size_t frame;     /* In the order that they were recorded. */
} DeviceSpan;

/* Plain data, which passes between processes. */
typedef struct JobTotals {
    /* Of the first frame. */
    char device[sizeof((TesseraDeviceInfo *)0)->name];
    bool on_gpu;
    TesseraFrameInfo first; /* Its pointers are NULL. */
    TesseraSchedule schedule;
    uint64_t triangles;

    size_t frames, guided_frames;
    uint32_t least_spp;
    double spp_sum;    /* Of the frames' means. */
    double most_noise; /* Below 0 if it was not estimated. */
    TesseraStopCause stopped;
    uint64_t passes, rays, discarded_samples;
    size_t peak_device_bytes, peak_host_bytes;
    double host_seconds[HOST_STAGE_COUNT]; /* Summed over threads. */
    double meter_seconds, device_wait_seconds, upload_seconds, allocate_seconds;
    double learning_seconds;
    double frame_seconds; /* During which any frame was under way. */
    /* With `record_spans`: while any kernel ran, and from the first launch to the last's end. */
    double busy_seconds, launch_seconds;
} JobTotals;

/* Adds the work of another process, or of an earlier one. */
void job_totals_add(JobTotals *totals, const JobTotals *more);

/* The share of the time from the first launch to the last with a kernel running, or NaN. */
double job_totals_busy_share(const JobTotals *totals);

/* Any thread may add to it. Without `keeps_spans` its size does not grow with the job. */
typedef struct JobRecord {
    pthread_mutex_t lock;
    JobTotals totals; /* Read them through `job_record_totals`. */
    BusyTime kernels, frames;
    bool keeps_spans; /* Up to about a million of each kind. */
    ARRAY(HostSpan) host_spans;
    ARRAY(DeviceSpan) device_spans;
} JobRecord;

JobRecord job_record_make(bool keeps_spans);
void job_record_free(JobRecord *record);

bool job_record_host_span(JobRecord *record, HostSpan span, Error *error);
bool job_record_frame(JobRecord *record, const TesseraDeviceInfo *device,
                      const TesseraViewInfo *view, const TesseraFrameInfo *frame, Error *error);

JobTotals job_record_totals(JobRecord *record);
