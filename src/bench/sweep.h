/* Which schedules a benchmark times. */
#pragma once

#include "bench/label.h"
#include "device/backend.h"

typedef enum Axis {
    AXIS_TILE,
    AXIS_STREAMS,
    AXIS_BLOCK,
    AXIS_LAUNCH,
    AXIS_OVERLAP,
    AXIS_PRIORITY,
    AXIS_THREADS,
    AXIS_COUNT,
} Axis;

enum {
    SWEEP_MAX_SCHEDULES = 4096
};

typedef ARRAY(Schedule) Sweep;

/* The option's name, without its dashes. */
const char *axis_name(Axis axis);
bool axis_acts_on(Axis axis, DeviceKind device);

/* As the option would be typed. Empty where the choice is left open. */
Label axis_value(Axis axis, const Schedule *schedule);

/* The options that set `schedule` apart from the default one. */
Label schedule_flags(const Schedule *schedule);

/* Every combination of the comma lists; NULL leaves an axis at its default. With no list at all,
 * `sweep` stays empty. It needs `array_free` whatever the result, here and below. */
bool sweep_from_lists(const char *const lists[AXIS_COUNT], Sweep *sweep, Error *error);

/* What a back end should expect, so that it opens with a hardware queue for every stream. */
Schedule sweep_widest(const Sweep *sweep);

/* For when no list is given: the default schedule, then others, the most telling first. */
bool sweep_standard(const DeviceInfo *device, Sweep *sweep, Error *error);
