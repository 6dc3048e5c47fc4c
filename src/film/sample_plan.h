/* Adaptive sampling: how many samples each cell of the frame has, as a function of their mean.
 *
 * Samples are planned in rounds that end at fixed means: 16, 64, 256 and so on. Within a round
 * every cell moves at its own even pace from the count that it had to the one that it was given. So
 * a mean names one film, however it was reached, and passes, time limits, checkpoints and ranks can
 * all go on speaking of one number. */
#pragma once

#include "base/error.h"
#include "kernel/film/film_types.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SAMPLE_PLAN_FIRST_SPP = 16 /* Fewer say too little of their own error. */
};

typedef struct CellRound {
    uint32_t start, end;
} CellRound;

/* All that checkpoints and ranks need of a plan: `sample_plan_bytes` of plain data. */
typedef struct SampleRound {
    CellRound mean;
    CellRound cells[];
} SampleRound;

typedef struct SamplePlan {
    Rect area; /* The film's. */
    SampleRound *round;
} SamplePlan;

/* Its first round is uniform. */
bool sample_plan_create(Rect area, SamplePlan *plan, Error *error);
void sample_plan_free(SamplePlan *plan);
size_t sample_plan_bytes(const SamplePlan *plan);

/* For a round that was read from a file. */
bool sample_plan_holds(const SamplePlan *plan, uint32_t mean_spp);

/* `mean_spp` is within the round. Cells are numbered as by `film_cell_index`. */
uint32_t sample_plan_spp(const SamplePlan *plan, size_t cell, uint32_t mean_spp);

/* The true mean over the film, which rounding leaves a little lower. */
double sample_plan_mean(const SamplePlan *plan, uint32_t mean_spp);

/* Each pixel's expected squared error, and how that falls: as its samples to the power -`decay`. */
typedef struct ErrorMap {
    const float *values;
    Rect area; /* Within the film's. */
    double decay;
} ErrorMap;

double error_map_mean(const ErrorMap *errors);

/* Plans the next round from the errors at the end of this one, for the least total at its own. */
bool sample_plan_advance(SamplePlan *plan, const ErrorMap *errors, Error *error);

/* The least mean at which errors that were measured at `mean_spp` should average `goal`; or the end
 * of the round. Always above `mean_spp`, which must be before that end. */
uint32_t sample_plan_reach(const SamplePlan *plan, const ErrorMap *errors, uint32_t mean_spp,
                           double goal);

#ifdef __cplusplus
}
#endif
