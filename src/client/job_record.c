#include "client/job_record.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

enum {
    MOST_SPANS = 1 << 20,
    KIBIBYTE = 1024,
};

const char *host_stage_name(HostStage stage) {
    static const char *const names[HOST_STAGE_COUNT] = {"load", "compile", "prepare", "write"};
    return names[stage];
}

void job_totals_add(JobTotals *totals, const JobTotals *more) {
    if (totals->frames == 0 && more->frames > 0) {
        memcpy(totals->device, more->device, sizeof totals->device);
        totals->on_gpu = more->on_gpu;
        totals->first = more->first;
        totals->schedule = more->schedule;
        totals->triangles = more->triangles;
        totals->least_spp = more->least_spp;
        totals->most_noise = more->most_noise;
    } else if (more->frames > 0) {
        totals->least_spp = MIN(totals->least_spp, more->least_spp);
        totals->most_noise = MAX(totals->most_noise, more->most_noise);
    }
    totals->frames += more->frames;
    totals->guided_frames += more->guided_frames;
    totals->spp_sum += more->spp_sum;
    totals->stopped = MAX(totals->stopped, more->stopped);
    totals->passes += more->passes;
    totals->rays += more->rays;
    totals->discarded_samples += more->discarded_samples;
    totals->peak_device_bytes = MAX(totals->peak_device_bytes, more->peak_device_bytes);
    totals->peak_host_bytes = MAX(totals->peak_host_bytes, more->peak_host_bytes);
    for (int stage = 0; stage < HOST_STAGE_COUNT; stage++) {
        totals->host_seconds[stage] += more->host_seconds[stage];
    }
    totals->meter_seconds += more->meter_seconds;
    totals->device_wait_seconds += more->device_wait_seconds;
    totals->upload_seconds += more->upload_seconds;
    totals->allocate_seconds += more->allocate_seconds;
    totals->learning_seconds += more->learning_seconds;
    totals->frame_seconds += more->frame_seconds;
    totals->busy_seconds += more->busy_seconds;
    totals->launch_seconds += more->launch_seconds;
}

double job_totals_busy_share(const JobTotals *totals) {
    return totals->launch_seconds > 0 ? fmin(totals->busy_seconds / totals->launch_seconds, 1)
                                      : NAN;
}

JobRecord job_record_make(bool keeps_spans) {
    return (JobRecord){.lock = PTHREAD_MUTEX_INITIALIZER, .keeps_spans = keeps_spans};
}

void job_record_free(JobRecord *record) {
    busy_time_free(&record->kernels);
    busy_time_free(&record->frames);
    array_free(&record->host_spans);
    array_free(&record->device_spans);
}

bool job_record_host_span(JobRecord *record, HostSpan span, Error *error) {
    pthread_mutex_lock(&record->lock);
    record->totals.host_seconds[span.stage] += span.end - span.start;
    const bool recorded = !record->keeps_spans || record->host_spans.count >= MOST_SPANS ||
                          array_push(&record->host_spans, span, error);
    pthread_mutex_unlock(&record->lock);
    return recorded;
}

static JobTotals totals_of_frame(const TesseraDeviceInfo *device, const TesseraViewInfo *view,
                                 const TesseraFrameInfo *frame) {
    JobTotals totals = {
        .on_gpu = device->kind == TESSERA_DEVICE_CUDA,
        .first = *frame,
        .schedule = *frame->schedule,
        .triangles = view->triangles,
        .frames = 1,
        .guided_frames = frame->is_guided,
        .least_spp = frame->spp,
        .spp_sum = frame->mean_spp,
        .most_noise = frame->noise,
        .stopped = frame->stopped,
        .passes = (uint64_t)frame->passes,
        .rays = frame->rays,
        .discarded_samples = frame->discarded_samples,
        .peak_device_bytes = frame->peak_device_bytes,
        .meter_seconds = frame->meter_seconds,
        .device_wait_seconds = frame->device_wait_seconds,
        .upload_seconds = frame->upload_seconds,
        .allocate_seconds = frame->allocate_seconds,
        .learning_seconds = frame->learning_seconds,
    };
    memcpy(totals.device, device->name, sizeof totals.device);
    totals.first.checkpoint_failure = NULL;
    totals.first.schedule = NULL;
    totals.first.spans = NULL;
    return totals;
}

static bool add_spans(JobRecord *record, const TesseraFrameInfo *frame, Error *error) {
    const bool keeps = record->keeps_spans && record->device_spans.count < MOST_SPANS;
    for (size_t i = 0; i < frame->span_count; i++) {
        DeviceSpan placed = {frame->spans[i], record->totals.frames};
        placed.span.start += frame->start_time;
        placed.span.end += frame->start_time;
        const TimeInterval interval = {placed.span.start, placed.span.end};
        if ((placed.span.stage != TESSERA_STAGE_COPY &&
             !busy_time_add(&record->kernels, interval, error)) ||
            (keeps && !array_push(&record->device_spans, placed, error))) {
            return false;
        }
    }
    return true;
}

bool job_record_frame(JobRecord *record, const TesseraDeviceInfo *device,
                      const TesseraViewInfo *view, const TesseraFrameInfo *frame, Error *error) {
    const JobTotals totals = totals_of_frame(device, view, frame);
    const TimeInterval life = {frame->start_time, frame->start_time + frame->frame_seconds};
    pthread_mutex_lock(&record->lock);
    const bool recorded =
        add_spans(record, frame, error) && busy_time_add(&record->frames, life, error);
    job_totals_add(&record->totals, &totals);
    pthread_mutex_unlock(&record->lock);
    return recorded;
}

JobTotals job_record_totals(JobRecord *record) {
    pthread_mutex_lock(&record->lock);
    JobTotals totals = record->totals;
    totals.frame_seconds = busy_time_seconds(&record->frames);
    totals.busy_seconds = busy_time_seconds(&record->kernels);
    totals.launch_seconds = record->kernels.extent.end - record->kernels.extent.start;
    pthread_mutex_unlock(&record->lock);
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0) {
        totals.peak_host_bytes = (size_t)usage.ru_maxrss * KIBIBYTE;
    }
    return totals;
}
