/* Adaptive sampling: how many samples each cell of the frame has, as a function of their mean.
 *
 * Samples are planned in rounds that end at fixed means: 8, 64, 256 and so on. Within a round
 * every cell moves at its own even pace from the count that it had to the one that it was given. So
 * a mean names one film, however it was reached, and passes, time limits, checkpoints and ranks can
 * all go on speaking of one number. */
#pragma once

#include "film/cell_errors.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SAMPLE_PLAN_FIRST_SPP = 8 /* Fewer say too little of their own error. */
};

typedef struct CellRound {
    uint32_t start, end;
} CellRound;

/* When a frame that stops at a level of noise is next to measure it. */
typedef struct NoiseCheck {
    float goal; /* 0 if none is planned. */
    uint32_t mean_spp;
} NoiseCheck;

/* All that checkpoints and ranks need of a plan: `sample_plan_bytes` of plain data. */
typedef struct SampleRound {
    CellRound mean;
    NoiseCheck check;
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

static inline bool sample_plan_is_uniform(const SamplePlan *plan) {
    return plan->round->mean.start == 0;
}

/* The cells of a pass, numbered as by `film_cell_index`. Its counts are means within the round. */
void sample_plan_fill_cells(const SamplePlan *plan, uint32_t first_sample, uint32_t sample_count,
                            uint32_t develop_spp, FilmCell *cells);

/* The true mean over the film, which rounding leaves a little lower. */
double sample_plan_mean(const SamplePlan *plan, uint32_t mean_spp);

/* Plans the next round from the errors at the end of this one, for the least total at its own. */
bool sample_plan_advance(SamplePlan *plan, const CellErrors *errors, Error *error);

/* The least mean at which errors that were measured at `mean_spp` should average `goal`. It looks
 * no further than the end of the round, or than four times `mean_spp`, and is always above
 * `mean_spp`, which must be before that end. */
uint32_t sample_plan_reach(const SamplePlan *plan, const CellErrors *errors, uint32_t mean_spp,
                           double goal);

#ifdef __cplusplus
}
#endif
