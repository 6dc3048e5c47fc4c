#include "client/busy_time.h"

#include <math.h>
#include <string.h>

enum {
    REMEMBERED_INTERVALS = 4096
};

static int compare_starts(const void *one, const void *other) {
    const double a = ((const TimeInterval *)one)->start, b = ((const TimeInterval *)other)->start;
    return (a > b) - (a < b);
}

/* Leaves the recent intervals in order and apart. */
static void merge(BusyTime *busy) {
    TimeInterval *items = busy->recent.items;
    if (busy->recent.count == 0) {
        return;
    }
    qsort(items, busy->recent.count, sizeof *items, compare_starts);
    size_t last = 0;
    for (size_t i = 1; i < busy->recent.count; i++) {
        if (items[i].start <= items[last].end) {
            items[last].end = fmax(items[last].end, items[i].end);
        } else {
            items[++last] = items[i];
        }
    }
    busy->recent.count = last + 1;
}

static void fold_oldest(BusyTime *busy) {
    TimeInterval *items = busy->recent.items;
    size_t folded = 0;
    for (; busy->recent.count > REMEMBERED_INTERVALS; busy->recent.count--, folded++) {
        busy->folded_seconds += items[folded].end - items[folded].start;
        busy->folded_until = items[folded].end;
    }
    memmove(items, items + folded, busy->recent.count * sizeof *items);
}

bool busy_time_add(BusyTime *busy, TimeInterval interval, Error *error) {
    busy->extent = busy->recent.count == 0
                       ? interval
                       : (TimeInterval){fmin(busy->extent.start, interval.start),
                                        fmax(busy->extent.end, interval.end)};
    if (busy->recent.count == 2 * (size_t)REMEMBERED_INTERVALS) {
        merge(busy);
        fold_oldest(busy);
    }
    interval.start = fmax(interval.start, busy->folded_until);
    return interval.end <= interval.start || array_push(&busy->recent, interval, error);
}

double busy_time_seconds(BusyTime *busy) {
    merge(busy);
    double seconds = busy->folded_seconds;
    for (size_t i = 0; i < busy->recent.count; i++) {
        seconds += busy->recent.items[i].end - busy->recent.items[i].start;
    }
    return seconds;
}

void busy_time_free(BusyTime *busy) {
    array_free(&busy->recent);
}
