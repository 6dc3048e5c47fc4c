#include "client/job_reports.h"

#include "base/clock.h"

#define MICROSECONDS 1e6

enum {
    STATS_FORMAT = 1,
    TIMELINE_FORMAT = 1,
};

static json_t *json_count(uint64_t count) {
    return json_integer((json_int_t)count);
}

json_t *schedule_json(const TesseraSchedule *schedule, int tiles) {
    static const char *const launches[] = {"single", "threads", "device"};
    json_t *root = json_object();
    json_put(&root, "tile", json_pack("[i,i]", schedule->tile_width, schedule->tile_height));
    json_put(&root, "tiles", json_integer(tiles));
    json_put(&root, "streams", json_integer(schedule->streams));
    json_put(&root, "block", json_integer(schedule->block));
    json_put(&root, "threads", json_integer(schedule->threads));
    json_put(&root, "launch", json_string(launches[schedule->launch]));
    json_put(&root, "overlap", json_string(schedule->no_overlap ? "off" : "on"));
    json_put(&root, "filter_priority",
             json_string(schedule->high_filter_priority ? "high" : "same"));
    return root;
}

static json_t *seconds_json(const JobTotals *totals, double elapsed) {
    json_t *root = json_object();
    json_put(&root, "load", json_real(totals->host_seconds[HOST_LOAD]));
    json_put(&root, "bvh", json_real(totals->host_seconds[HOST_COMPILE]));
    json_put(&root, "prepass", json_real(totals->meter_seconds));
    json_put(&root, "device_wait", json_real(totals->device_wait_seconds));
    json_put(&root, "upload", json_real(totals->upload_seconds));
    json_put(&root, "allocate", json_real(totals->allocate_seconds));
    json_put(&root, "frame", json_real(totals->frame_seconds));
    json_put(&root, "learn", json_real(totals->learning_seconds));
    json_put(&root, "write", json_real(totals->host_seconds[HOST_WRITE]));
    json_put(&root, "total", json_real(elapsed));
    return root;
}

static json_t *host_seconds_json(const JobTotals *totals) {
    json_t *root = json_object();
    for (HostStage stage = 0; stage < HOST_STAGE_COUNT; stage++) {
        json_put(&root, host_stage_name(stage), json_real(totals->host_seconds[stage]));
    }
    return root;
}

static void put_image(json_t **root, const TesseraFrameDesc *asked, const TesseraFrameInfo *frame) {
    const int *crop = frame->crop;
    json_put(root, "width", json_integer(crop[2]));
    json_put(root, "height", json_integer(crop[3]));
    json_put(root, "resolution", json_pack("[i,i]", frame->width, frame->height));
    json_put(root, "crop", json_pack("[i,i,i,i]", crop[0], crop[1], crop[2], crop[3]));
    json_put(root, "max_depth", json_integer(frame->max_depth));
    json_put(root, "seed", json_integer(asked->seed));
    json_put(root, "sampler",
             json_string(asked->sampler == TESSERA_SAMPLER_SOBOL ? "sobol" : "independent"));
    json_put(root, "denoise", json_string(asked->no_denoise ? "off" : "fft"));
    json_put(root, "exposure", json_figure(frame->exposure));
}

static void put_work(json_t **root, const JobTotals *totals, double elapsed) {
    const char *cause = totals->stopped == TESSERA_STOPPED_BY_CALLER ? "signal" : "time-limit";
    json_put(root, "spp", json_integer(totals->least_spp));
    json_put(root, "mean_spp", json_figure(totals->spp_sum / (double)totals->frames));
    if (totals->frames > 0 && totals->most_noise >= 0) {
        json_put(root, "noise", json_figure(totals->most_noise));
    }
    json_put(root, "guided_frames", json_integer((json_int_t)totals->guided_frames));
    json_put(root, "requested_spp", json_integer(totals->first.requested_spp));
    json_put(root, "resumed_spp", json_integer(totals->first.resumed_spp));
    json_put(root, "stopped_by",
             totals->stopped == TESSERA_NOT_STOPPED ? json_null() : json_string(cause));
    json_put(root, "passes", json_count(totals->passes));
    json_put(root, "rays", json_count(totals->rays));
    json_put(root, "discarded_samples", json_count(totals->discarded_samples));
    json_put(root, "frames", json_count(totals->frames));
    json_put(root, "frames_per_second", json_figure((double)totals->frames / elapsed));
    json_put(root, "gpu_busy", json_figure(job_totals_busy_share(totals)));
}

json_t *stats_json(const JobHeading *heading, const JobTotals *totals) {
    const double elapsed = clock_seconds() - heading->start;
    json_t *root = json_object();
    json_put(&root, "format", json_integer(STATS_FORMAT));
    json_put(&root, "scene", json_text(heading->scene));
    json_put(&root, "triangles", json_count(totals->triangles));
    json_put(&root, "device", json_text(totals->device));
    json_put(&root, "ranks", json_integer(heading->ranks));
    put_image(&root, &heading->options->frame, &totals->first);
    put_work(&root, totals, elapsed);
    json_put(&root, "peak_device_bytes", json_count(totals->peak_device_bytes));
    json_put(&root, "peak_host_bytes", json_count(totals->peak_host_bytes));
    json_put(&root, "schedule", schedule_json(&totals->schedule, totals->first.tiles));
    json_put(&root, "seconds", seconds_json(totals, elapsed));
    json_put(&root, "host_seconds", host_seconds_json(totals));
    return root;
}

/* The timeline is in the Trace Event Format of Chrome's about:tracing. */

enum {
    DEVICE_PROCESS = 1,
    HOST_PROCESS = 2,
    FIRST_DEVICE_ROW = 1, /* Perfetto takes thread 0 for the kernel's idle task. */
    FIRST_HOST_ROW = 10001,
};

typedef struct TimelineRow {
    int process, thread;
} TimelineRow;

static json_t *span_event(const char *stage, TimelineRow row, TimeInterval time, double origin,
                          json_t *details) {
    return json_pack("{s:s, s:s, s:s, s:i, s:i, s:f, s:f, s:o}", "name", stage, "cat", stage, "ph",
                     "X", "pid", row.process, "tid", row.thread, "ts",
                     (time.start - origin) * MICROSECONDS, "dur",
                     (time.end - time.start) * MICROSECONDS, "args", details);
}

static json_t *name_event(const char *kind, TimelineRow row, json_t *name) {
    return json_pack("{s:s, s:s, s:i, s:i, s:{s:o}}", "name", kind, "ph", "M", "pid", row.process,
                     "tid", row.thread, "args", "name", name);
}

static json_t *device_row_name(const JobTotals *totals, int row) {
    const int tracing = totals->schedule.streams;
    if (!totals->on_gpu) {
        return json_sprintf("thread %d", row);
    }
    return row < tracing ? json_sprintf("trace stream %d", row)
                         : json_sprintf("filter stream %d", row - tracing);
}

static void add_device_events(json_t **events, const JobRecord *record, double origin) {
    json_list_add(events, name_event("process_name", (TimelineRow){DEVICE_PROCESS, 0},
                                     json_text(record->totals.device)));
    int named = 0;
    for (size_t i = 0; i < record->device_spans.count; i++) {
        const DeviceSpan *placed = &record->device_spans.items[i];
        const TesseraSpan *span = &placed->span;
        for (; named <= span->row; named++) {
            const TimelineRow row = {DEVICE_PROCESS, FIRST_DEVICE_ROW + named};
            json_list_add(events,
                          name_event("thread_name", row, device_row_name(&record->totals, named)));
        }
        json_t *details =
            json_pack("{s:i, s:o}", "tile", span->tile, "frame", json_count(placed->frame));
        json_list_add(events,
                      span_event(tessera_stage_name(span->stage),
                                 (TimelineRow){DEVICE_PROCESS, FIRST_DEVICE_ROW + span->row},
                                 (TimeInterval){span->start, span->end}, origin, details));
    }
}

static void add_host_events(json_t **events, const JobRecord *record, double origin) {
    json_list_add(events,
                  name_event("process_name", (TimelineRow){HOST_PROCESS, 0}, json_string("Host")));
    int named = 0;
    for (size_t i = 0; i < record->host_spans.count; i++) {
        const HostSpan *span = &record->host_spans.items[i];
        for (; named <= span->thread; named++) {
            const TimelineRow row = {HOST_PROCESS, FIRST_HOST_ROW + named};
            json_list_add(events, name_event("thread_name", row, json_sprintf("host %d", named)));
        }
        json_list_add(events, span_event(host_stage_name(span->stage),
                                         (TimelineRow){HOST_PROCESS, FIRST_HOST_ROW + span->thread},
                                         (TimeInterval){span->start, span->end}, origin,
                                         json_pack("{s:o}", "scene", json_count(span->scene))));
    }
}

json_t *timeline_json(const JobHeading *heading, const JobRecord *record) {
    json_t *events = json_array();
    add_device_events(&events, record, heading->start);
    add_host_events(&events, record, heading->start);
    return json_pack("{s:{s:i, s:o, s:o}, s:s, s:o}", "metadata", "format", TIMELINE_FORMAT,
                     "scene", json_text(heading->scene), "device", json_text(record->totals.device),
                     "displayTimeUnit", "ms", "traceEvents", events);
}

bool job_reports_write(const JobHeading *heading, JobRecord *record, Error *error) {
    const JobOptions *options = heading->options;
    const double start = clock_seconds();
    if (options->timeline &&
        !json_file_write(options->timeline, timeline_json(heading, record), error)) {
        return false;
    }
    JobTotals totals = job_record_totals(record);
    totals.host_seconds[HOST_WRITE] += clock_seconds() - start;
    return !options->stats || json_file_write(options->stats, stats_json(heading, &totals), error);
}
