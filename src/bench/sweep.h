/* Which schedules a benchmark times. */
#pragma once

#include "base/memory.h"
#include "bench/label.h"

typedef enum SweepAxis {
    AXIS_TILE,
    AXIS_STREAMS,
    AXIS_BLOCK,
    AXIS_LAUNCH,
    AXIS_OVERLAP,
    AXIS_PRIORITY,
    AXIS_THREADS,
    AXIS_COUNT,
} SweepAxis;

enum {
    SWEEP_MAX_SCHEDULES = 4096
};

typedef ARRAY(TesseraSchedule) Sweep;

/* The option's name, without its dashes. */
const char *axis_name(SweepAxis axis);
bool axis_acts_on(SweepAxis axis, TesseraDeviceKind device);

/* As the option would be typed. Empty where the choice is left open. */
Label axis_value(SweepAxis axis, const TesseraSchedule *schedule);

/* The options that set `schedule` apart from the default one. */
Label schedule_flags(const TesseraSchedule *schedule);

/* Every combination of the comma lists; NULL leaves an axis at its default. With no list at all,
 * `sweep` stays empty. It needs `array_free` whatever the result, here and below. */
bool sweep_from_lists(const char *const lists[AXIS_COUNT], Sweep *sweep, Error *error);

/* What a context should expect: it needs a hardware queue for every stream, and every thread. */
TesseraSchedule sweep_widest(const Sweep *sweep);

/* For when no list is given: the default schedule, then others, the most telling first. */
bool sweep_standard(const TesseraDeviceInfo *device, bool many_frames, Sweep *sweep, Error *error);
