/* The Trace Event Format of Chrome's about:tracing, which Perfetto reads. */
#include "render/reports.h"

#define MICROSECONDS 1e6

enum {
    TIMELINE_FORMAT = 1,
    PROCESS = 1,
    FIRST_ROW = 1 /* Perfetto takes thread 0 for the kernel's idle task. */
};

static json_t *span_event(const Span *span) {
    const char *stage = stage_name(span->stage);
    return json_pack("{s:s, s:s, s:s, s:i, s:i, s:f, s:f, s:{s:i}}", "name", stage, "cat", stage,
                     "ph", "X", "pid", PROCESS, "tid", FIRST_ROW + span->lane, "ts",
                     span->start * MICROSECONDS, "dur", (span->end - span->start) * MICROSECONDS,
                     "args", "tile", span->tile);
}

static json_t *name_event(const char *kind, int row, json_t *name) {
    return json_pack("{s:s, s:s, s:i, s:i, s:{s:o}}", "name", kind, "ph", "M", "pid", PROCESS,
                     "tid", row, "args", "name", name);
}

static json_t *lane_name(const Render *render, int lane) {
    const int tracing = render->frame->schedule.streams;
    if (render->device.kind != DEVICE_CUDA) {
        return json_sprintf("thread %d", lane);
    }
    return lane < tracing ? json_sprintf("trace stream %d", lane)
                          : json_sprintf("filter stream %d", lane - tracing);
}

json_t *report_timeline(const Render *render) {
    json_t *events = json_array();
    json_list_add(&events, name_event("process_name", 0, json_text(render->device.name)));
    int lanes = 0;
    for (size_t i = 0; i < render->spans.count; i++) {
        const Span *span = &render->spans.items[i];
        for (; lanes <= span->lane; lanes++) {
            json_t *name = lane_name(render, lanes);
            json_list_add(&events, name_event("thread_name", FIRST_ROW + lanes, name));
        }
        json_list_add(&events, span_event(span));
    }
    return json_pack("{s:{s:i, s:o, s:o}, s:s, s:o}", "metadata", "format", TIMELINE_FORMAT,
                     "scene", json_text(render->loaded.path), "device",
                     json_text(render->device.name), "displayTimeUnit", "ms", "traceEvents",
                     events);
}
