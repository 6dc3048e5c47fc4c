/* The length of the union of intervals that come roughly in order, in bounded memory. */
#pragma once

#include "base/memory.h"

typedef struct TimeInterval {
    double start, end;
} TimeInterval;

/* Empty when zeroed. Old intervals are folded into a sum, and whatever comes later for their time
 * is left out. It remembers thousands of gaps, and frames end out of order by a few dozen. */
typedef struct BusyTime {
    ARRAY(TimeInterval) recent;
    TimeInterval extent; /* From the first start to the last end. */
    double folded_seconds, folded_until;
} BusyTime;

bool busy_time_add(BusyTime *busy, TimeInterval interval, Error *error);
double busy_time_seconds(BusyTime *busy);
void busy_time_free(BusyTime *busy);
