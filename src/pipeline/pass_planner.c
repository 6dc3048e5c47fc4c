#include "pipeline/pass_planner.h"

#include <math.h>

/* The speed of a small pass says little, so the next is at most this many times as large. */
#define MAX_GROWTH 16.0

/* A pass may run this many times its due to finish the frame, rather than leave a sliver. */
#define LAST_PASS_STRETCH 1.5

static double affordable_spp(const PassPlanner *planner, double left_spp, double seconds_left) {
    if (planner->last_spp == 0) {
        return left_spp <= planner->short_spp ? left_spp : planner->short_spp / MAX_GROWTH;
    }
    const double speed = planner->last_spp / planner->last_seconds;
    const double due = fmin(speed * planner->pass_seconds, planner->last_spp * MAX_GROWTH);
    const double wanted = left_spp <= due * LAST_PASS_STRETCH ? left_spp : due;
    const double in_time = speed * seconds_left;
    return in_time < fmin(planner->step_spp, left_spp) ? -1 : fmin(wanted, in_time);
}

uint32_t pass_planner_next(const PassPlanner *planner, uint32_t done_spp, double now) {
    if (done_spp >= planner->goal_spp || (done_spp > 0 && now >= planner->deadline)) {
        return 0;
    }
    const double left_spp = planner->goal_spp - done_spp;
    const double spp = affordable_spp(planner, left_spp, planner->deadline - now);
    if (spp < 0) {
        return 0;
    }
    const double whole_steps = fmax(1, floor(spp / planner->step_spp)) * planner->step_spp;
    return (uint32_t)(spp >= left_spp ? left_spp : fmin(whole_steps, left_spp));
}
