#include "bench/run.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static int compare_times(double a, double b) {
    return (a > b) - (a < b);
}

static int compare_starts(const void *a, const void *b) {
    return compare_times(((const TesseraSpan *)a)->start, ((const TesseraSpan *)b)->start);
}

bool run_from_record(JobRecord *record, double start, double seconds, Run *run, Error *error) {
    const JobTotals totals = job_record_totals(record);
    *run = (Run){
        .seconds = seconds,
        .frames = totals.frames,
        .rays = totals.rays,
        .peak_device_bytes = totals.peak_device_bytes,
        .schedule = totals.schedule,
        .tiles = totals.first.tiles,
        .occupancy = totals.first.occupancy,
        .resident_blocks = totals.first.resident_blocks,
        .launches = totals.first.launches,
        .launched_blocks = totals.first.launched_blocks,
        .spans = memory_zeroed(record->device_spans.count, sizeof(TesseraSpan), error),
        .span_count = record->device_spans.count,
    };
    if (!run->spans) {
        return false;
    }
    for (size_t i = 0; i < run->span_count; i++) {
        run->spans[i] = record->device_spans.items[i].span;
        run->spans[i].start = fmax(run->spans[i].start - start, 0);
        run->spans[i].end = fmin(run->spans[i].end - start, seconds);
    }
    qsort(run->spans, run->span_count, sizeof *run->spans, compare_starts);
    memcpy(run->host_seconds, totals.host_seconds, sizeof run->host_seconds);
    run->host_spans = record->host_spans.items;
    run->host_span_count = record->host_spans.count;
    record->host_spans.items = NULL;
    array_free(&record->host_spans);
    for (size_t i = 0; i < run->host_span_count; i++) {
        run->host_spans[i].start -= start;
        run->host_spans[i].end -= start;
    }
    return true;
}

void run_free(Run *run) {
    free(run->spans);
    free(run->host_spans);
    *run = (Run){0};
}

double run_busy_seconds(const Run *run, TesseraStage first, TesseraStage last) {
    double busy = 0;
    double covered_until = 0;
    for (const TesseraSpan *span = run->spans; span < run->spans + run->span_count; span++) {
        if (span->stage >= first && span->stage <= last && span->end > covered_until) {
            busy += span->end - fmax(span->start, covered_until);
            covered_until = span->end;
        }
    }
    return busy;
}

double run_mean_in_flight(const Run *run) {
    double total = 0;
    for (const TesseraSpan *span = run->spans; span < run->spans + run->span_count; span++) {
        total += span->stage == TESSERA_STAGE_COPY ? 0 : span->end - span->start;
    }
    return total / run_busy_seconds(run, TESSERA_STAGE_TRACE, TESSERA_STAGE_DEVELOP);
}

/* What can be under way, after the host's stages. */
enum {
    ACTIVITY_KERNEL = HOST_STAGE_COUNT,
    ACTIVITY_FRAMES_WAITING, /* A scene is compiled, and has frames that are not yet begun. */
    ACTIVITY_COUNT,
};

typedef struct ActivityEdge {
    double time;
    int activity, step;
} ActivityEdge;

typedef ARRAY(ActivityEdge) ActivityEdges;

static int compare_edges(const void *a, const void *b) {
    return compare_times(((const ActivityEdge *)a)->time, ((const ActivityEdge *)b)->time);
}

static bool add_activity(ActivityEdges *edges, int activity, double start, double end,
                         Error *error) {
    return end <= start || (array_push(edges, ((ActivityEdge){start, activity, 1}), error) &&
                            array_push(edges, ((ActivityEdge){end, activity, -1}), error));
}

static bool add_host_activities(const Run *run, ActivityEdges *edges, Error *error) {
    size_t scenes = 0;
    for (size_t i = 0; i < run->host_span_count; i++) {
        scenes = MAX(scenes, run->host_spans[i].scene + 1);
    }
    TimeInterval *waits = memory_zeroed(scenes, sizeof *waits, error);
    bool ok = waits != NULL;
    for (size_t i = 0; ok && i < run->host_span_count; i++) {
        const HostSpan *span = &run->host_spans[i];
        TimeInterval *wait = &waits[span->scene];
        wait->start = span->stage == HOST_COMPILE ? span->end : wait->start;
        wait->end = span->stage == HOST_PREPARE ? fmax(span->start, wait->end) : wait->end;
        ok = add_activity(edges, (int)span->stage, span->start, span->end, error);
    }
    for (size_t i = 0; ok && i < scenes; i++) {
        ok = add_activity(edges, ACTIVITY_FRAMES_WAITING, waits[i].start, waits[i].end, error);
    }
    free(waits);
    return ok;
}

/* Of the stages under way, the one nearest to feeding the device. Frames that could begin and have
 * not are held up by the writing of earlier ones, whatever else is loading. */
static double *idle_cause(IdleTime *idle, const int under_way[ACTIVITY_COUNT]) {
    static const HostStage nearest_first[] = {HOST_PREPARE, HOST_COMPILE, HOST_LOAD, HOST_WRITE};
    if (!under_way[HOST_PREPARE] && under_way[ACTIVITY_FRAMES_WAITING] && under_way[HOST_WRITE]) {
        return &idle->waiting[HOST_WRITE];
    }
    for (size_t i = 0; i < COUNT_OF(nearest_first); i++) {
        if (under_way[nearest_first[i]]) {
            return &idle->waiting[nearest_first[i]];
        }
    }
    return &idle->other;
}

bool run_idle_time(const Run *run, IdleTime *idle, Error *error) {
    ActivityEdges edges = {0};
    bool ok = add_host_activities(run, &edges, error) &&
              array_push(&edges, (ActivityEdge){.time = run->seconds}, error);
    for (const TesseraSpan *span = run->spans; ok && span < run->spans + run->span_count; span++) {
        ok = span->stage == TESSERA_STAGE_COPY ||
             add_activity(&edges, ACTIVITY_KERNEL, span->start, span->end, error);
    }
    *idle = (IdleTime){0};
    if (ok) {
        qsort(edges.items, edges.count, sizeof *edges.items, compare_edges);
    }
    int under_way[ACTIVITY_COUNT] = {0};
    double now = 0;
    for (size_t i = 0; ok && i < edges.count; i++) {
        const ActivityEdge *edge = &edges.items[i];
        if (!under_way[ACTIVITY_KERNEL]) {
            *idle_cause(idle, under_way) += edge->time - now;
            idle->total += edge->time - now;
        }
        now = edge->time;
        under_way[edge->activity] += edge->step;
    }
    array_free(&edges);
    return ok;
}
