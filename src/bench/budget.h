/* Keeps the standard sweep under a minute, whatever the scene and the device. */
#pragma once

#include "bench/bench.h"

typedef struct Budget {
    double seconds;
    bool may_lower_spp, may_crop;
} Budget;

/* Finds by trial how much of `job` fits, within what `budget` allows to change. If the least is
 * still too much, drops schedules from the end of `sweep`. */
bool budget_fit(const Bench *bench, Budget budget, FrameJob *job, Sweep *sweep, Error *error);
