#include "bench/sweep.h"

#include <string.h>
#include <sys/param.h>

#include "client/job_options.h"

enum {
    STANDARD_MOST_STREAMS = 8
};

const char *axis_name(SweepAxis axis) {
    static const char *const names[AXIS_COUNT] = {"tile",    "streams",         "block",  "launch",
                                                  "overlap", "filter-priority", "threads"};
    return names[axis];
}

bool axis_acts_on(SweepAxis axis, TesseraDeviceKind device) {
    if (axis == AXIS_TILE || axis == AXIS_OVERLAP) {
        return true;
    }
    return (axis == AXIS_THREADS) == (device == TESSERA_DEVICE_CPU);
}

static Label count_label(int count) {
    return count > 0 ? label_format("%d", count) : (Label){""};
}

Label axis_value(SweepAxis axis, const TesseraSchedule *schedule) {
    static const Label launches[] = {{"single"}, {"threads"}, {"device"}};
    switch (axis) {
    case AXIS_TILE:
        return schedule->tile_width == schedule->tile_height
                   ? count_label(schedule->tile_width)
                   : label_format("%dx%d", schedule->tile_width, schedule->tile_height);
    case AXIS_STREAMS:
        return count_label(schedule->streams);
    case AXIS_BLOCK:
        return count_label(schedule->block);
    case AXIS_LAUNCH:
        return launches[schedule->launch];
    case AXIS_OVERLAP:
        return schedule->no_overlap ? (Label){"off"} : (Label){"on"};
    case AXIS_PRIORITY:
        return schedule->high_filter_priority ? (Label){"high"} : (Label){"same"};
    default:
        return count_label(schedule->threads);
    }
}

Label schedule_flags(const TesseraSchedule *schedule) {
    Label flags = {""};
    for (SweepAxis axis = 0; axis < AXIS_COUNT; axis++) {
        const Label value = axis_value(axis, schedule);
        if (!label_equal(value, axis_value(axis, &(TesseraSchedule){0}))) {
            flags = label_format("%s%s--%s %s", flags.text, flags.text[0] ? " " : "",
                                 axis_name(axis), value.text);
        }
    }
    return flags;
}

/* `render` parses each item, so the two commands take the same values. */
static bool set_axis(SweepAxis axis, const char *item, size_t length, TesseraSchedule *schedule,
                     Error *error) {
    while (length > 0 && item[length - 1] == ' ') {
        length--;
    }
    char *text = string_format(error, "%.*s", (int)length, item);
    JobOptions options = {.schedule = *schedule};
    const bool parsed =
        text && option_apply(job_option_find(axis_name(axis)), text, &options, error);
    *schedule = options.schedule;
    free(text);
    return parsed;
}

static bool add_combinations(const char *const lists[AXIS_COUNT], SweepAxis axis,
                             TesseraSchedule schedule, Sweep *sweep, Error *error) {
    if (axis == AXIS_COUNT) {
        return sweep->count < SWEEP_MAX_SCHEDULES
                   ? array_push(sweep, schedule, error)
                   : error_set(error, STATUS_BAD_INPUT,
                               "the lists make more than %d configurations; shorten them",
                               SWEEP_MAX_SCHEDULES);
    }
    if (!lists[axis]) {
        return add_combinations(lists, axis + 1, schedule, sweep, error);
    }
    for (const char *item = lists[axis];; item++) {
        item += strspn(item, " ");
        const size_t length = strcspn(item, ",");
        if (length == 0) {
            return error_set(error, STATUS_BAD_INPUT,
                             "--%s '%s': the list has an empty item; put one comma between values",
                             axis_name(axis), lists[axis]);
        }
        if (!set_axis(axis, item, length, &schedule, error) ||
            !add_combinations(lists, axis + 1, schedule, sweep, error)) {
            return false;
        }
        item += length;
        if (*item == '\0') {
            return true;
        }
    }
}

bool sweep_from_lists(const char *const lists[AXIS_COUNT], Sweep *sweep, Error *error) {
    for (SweepAxis axis = 0; axis < AXIS_COUNT; axis++) {
        if (lists[axis]) {
            return add_combinations(lists, 0, (TesseraSchedule){0}, sweep, error);
        }
    }
    return true;
}

TesseraSchedule sweep_widest(const Sweep *sweep) {
    TesseraSchedule widest = {.streams = STANDARD_MOST_STREAMS};
    for (size_t i = 0; i < sweep->count; i++) {
        widest.streams = MAX(widest.streams, sweep->items[i].streams);
        widest.threads = MAX(widest.threads, sweep->items[i].threads);
    }
    return widest;
}

static bool add_standard_gpu(Sweep *sweep, Error *error) {
    static const char *const groups[][AXIS_COUNT] = {
        {[AXIS_TILE] = "256,64", [AXIS_STREAMS] = "1,4"},
        {[AXIS_TILE] = "256", [AXIS_STREAMS] = "4", [AXIS_LAUNCH] = "threads,device"},
        {[AXIS_TILE] = "256", [AXIS_STREAMS] = "4", [AXIS_PRIORITY] = "high"},
        {[AXIS_TILE] = "256", [AXIS_STREAMS] = "4", [AXIS_BLOCK] = "64,128,256"},
        {[AXIS_TILE] = "128,512,1024", [AXIS_STREAMS] = "1,2,4,8"},
        {[AXIS_TILE] = "256,64", [AXIS_STREAMS] = "2,8"},
    };
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < COUNT_OF(groups); i++) {
        succeeded = sweep_from_lists(groups[i], sweep, error);
    }
    return succeeded;
}

static bool add_standard_cpu(int cores, Sweep *sweep, Error *error) {
    static const int tiles[] = {16, 64, 256};
    enum {
        THREAD_COUNTS = 2
    };
    bool succeeded = true;
    for (int halvings = 0; halvings < THREAD_COUNTS && cores >> halvings > 0; halvings++) {
        for (size_t i = 0; succeeded && i < COUNT_OF(tiles); i++) {
            const TesseraSchedule schedule = {
                .tile_width = tiles[i], .tile_height = tiles[i], .threads = cores >> halvings};
            succeeded = array_push(sweep, schedule, error);
        }
    }
    return succeeded;
}

/* Between frames the host matters more than the tiles do, and a run takes far longer. */
static bool add_standard_pipeline(TesseraDeviceKind device, Sweep *sweep, Error *error) {
    static const char *const off[AXIS_COUNT] = {[AXIS_OVERLAP] = "off"};
    static const char *const streams[AXIS_COUNT] = {[AXIS_TILE] = "256", [AXIS_STREAMS] = "1,4"};
    static const char *const priority[AXIS_COUNT] = {[AXIS_PRIORITY] = "high"};
    return sweep_from_lists(off, sweep, error) &&
           (device == TESSERA_DEVICE_CPU ||
            (sweep_from_lists(priority, sweep, error) && sweep_from_lists(streams, sweep, error)));
}

bool sweep_standard(const TesseraDeviceInfo *device, bool many_frames, Sweep *sweep, Error *error) {
    if (!array_push(sweep, (TesseraSchedule){0}, error)) {
        return false;
    }
    if (many_frames) {
        return add_standard_pipeline(device->kind, sweep, error);
    }
    return device->kind == TESSERA_DEVICE_CPU ? add_standard_cpu(device->processors, sweep, error)
                                              : add_standard_gpu(sweep, error);
}
