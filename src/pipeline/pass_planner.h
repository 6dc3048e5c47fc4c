/* Cuts a frame's samples into passes, between which a render can stop or save. A frame that is sure
 * to be short stays one pass; a long one gets passes of equal time, from the speed so far. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct PassPlanner {
    uint32_t goal_spp;
    uint32_t short_spp;  /* So many are taken in one pass, unmeasured, if they finish the frame. */
    uint32_t step_spp;   /* Passes but the last are multiples of this. At least 1. */
    double pass_seconds; /* The time that a pass should take. */
    double deadline;     /* INFINITY for none. */

    uint32_t last_spp; /* The latest pass; 0 before the first. */
    double last_seconds;
} PassPlanner;

/* How many samples to add to the `done_spp` that each pixel has; 0 when the frame is finished or
 * the time is up. Never 0 for an empty film. */
uint32_t pass_planner_next(const PassPlanner *planner, uint32_t done_spp, double now);
