#include "film/sample_plan.h"

#include "base/memory.h"

enum {
    ROUND_GROWTH = 4, /* Each round costs a run of the filter, so there are few. */
    BISECTIONS = 40,
    REACH_STEPS = 16,
};

/* Every cell keeps gaining, so that one whose rare light was missed is found out in time. */
#define LEAST_GROWTH 1.5
#define MOST_GROWTH 16.0

/* A cell that is steered by its own noise alone stops when it is too dark, which is a bias. */
#define OWN_ERROR_SHARE 0.85

static size_t cell_count(const SamplePlan *plan) {
    return rect_pixels(film_cell_grid(plan->area));
}

size_t sample_plan_bytes(const SamplePlan *plan) {
    return plan->round ? sizeof(SampleRound) + cell_count(plan) * sizeof(CellRound) : 0;
}

bool sample_plan_create(Rect area, SamplePlan *plan, Error *error) {
    plan->area = area;
    plan->round = memory_zeroed(1 + cell_count(plan), sizeof(CellRound), error);
    if (!plan->round) {
        return false;
    }
    plan->round->mean.end = SAMPLE_PLAN_FIRST_SPP;
    for (size_t cell = 0; cell < cell_count(plan); cell++) {
        plan->round->cells[cell].end = SAMPLE_PLAN_FIRST_SPP;
    }
    return true;
}

void sample_plan_free(SamplePlan *plan) {
    free(plan->round);
    plan->round = NULL;
}

bool sample_plan_holds(const SamplePlan *plan, uint32_t mean_spp) {
    const CellRound mean = plan->round->mean;
    bool holds = mean.start <= mean_spp && mean_spp <= mean.end && mean.start < mean.end &&
                 mean.end <= FILM_MAX_SPP;
    for (size_t i = 0; holds && i < cell_count(plan); i++) {
        const CellRound cell = plan->round->cells[i];
        holds = cell.start <= cell.end && cell.end > 0 && cell.end <= FILM_MAX_SPP;
    }
    return holds;
}

uint32_t sample_plan_spp(const SamplePlan *plan, size_t cell, uint32_t mean_spp) {
    const CellRound mean = plan->round->mean;
    const CellRound own = plan->round->cells[cell];
    return own.start + (uint32_t)((uint64_t)(own.end - own.start) * (mean_spp - mean.start) /
                                  (mean.end - mean.start));
}

static Rect cell_pixels(const SamplePlan *plan, size_t cell) {
    const Rect grid = film_cell_grid(plan->area);
    const Rect whole = {(grid.x + (int)(cell % grid.width)) * FILM_CELL_SIDE,
                        (grid.y + (int)(cell / grid.width)) * FILM_CELL_SIDE, FILM_CELL_SIDE,
                        FILM_CELL_SIDE};
    return rect_intersect(whole, plan->area);
}

double sample_plan_mean(const SamplePlan *plan, uint32_t mean_spp) {
    uint64_t samples = 0;
    for (size_t cell = 0; cell < cell_count(plan); cell++) {
        samples += rect_pixels(cell_pixels(plan, cell)) * sample_plan_spp(plan, cell, mean_spp);
    }
    return (double)samples / (double)rect_pixels(plan->area);
}

static double error_sum(const ErrorMap *errors, Rect part) {
    double sum = 0;
    for (int y = part.y; y < part.y + part.height; y++) {
        const float *row = &errors->values[(size_t)(y - errors->area.y) * errors->area.width];
        for (int x = part.x; x < part.x + part.width; x++) {
            sum += row[x - errors->area.x];
        }
    }
    return sum;
}

double error_map_mean(const ErrorMap *errors) {
    return error_sum(errors, errors->area) / (double)rect_pixels(errors->area);
}

/* A cell of the filter's halo has no error of its own, and takes that of the nearest pixels. */
static double cell_error(const ErrorMap *errors, Rect cell) {
    const Rect known = errors->area;
    cell.x = MAX(known.x, MIN(cell.x, known.x + known.width - cell.width));
    cell.y = MAX(known.y, MIN(cell.y, known.y + known.height - cell.height));
    cell = rect_intersect(cell, known);
    return error_sum(errors, cell) / (double)rect_pixels(cell);
}

static double neighbourhood_mean(const double *values, Rect grid, size_t cell) {
    const Rect own = {(int)(cell % grid.width), (int)(cell / grid.width), 1, 1};
    const Rect near = rect_intersect(rect_grow(own, 1), (Rect){0, 0, grid.width, grid.height});
    double sum = 0;
    for (int y = near.y; y < near.y + near.height; y++) {
        for (int x = near.x; x < near.x + near.width; x++) {
            sum += values[(size_t)y * grid.width + x];
        }
    }
    return sum / (double)rect_pixels(near);
}

/* With an error of c n^-d in each cell, the total is least when n goes as c^(1 / (1 + d)). */
static void find_demands(const SamplePlan *plan, const ErrorMap *errors, double *constants,
                         double *demands) {
    const size_t count = cell_count(plan);
    for (size_t cell = 0; cell < count; cell++) {
        constants[cell] = cell_error(errors, cell_pixels(plan, cell)) *
                          pow(plan->round->cells[cell].end, errors->decay);
    }
    for (size_t cell = 0; cell < count; cell++) {
        const double near = neighbourhood_mean(constants, film_cell_grid(plan->area), cell);
        const double constant = OWN_ERROR_SHARE * constants[cell] + (1 - OWN_ERROR_SHARE) * near;
        demands[cell] = pow(fmax(constant, FLT_MIN), 1 / (1 + errors->decay));
    }
}

/* Sets each cell's end to its demand times `price`, and returns the samples that that takes. */
static uint64_t grant(SamplePlan *plan, const double *demands, double price) {
    uint64_t samples = 0;
    for (size_t i = 0; i < cell_count(plan); i++) {
        CellRound *cell = &plan->round->cells[i];
        const double wanted = fmax(price * demands[i], LEAST_GROWTH * cell->start);
        cell->end = (uint32_t)fmin(fmin(wanted, MOST_GROWTH * cell->start), FILM_MAX_SPP);
        samples += rect_pixels(cell_pixels(plan, i)) * cell->end;
    }
    return samples;
}

bool sample_plan_advance(SamplePlan *plan, const ErrorMap *errors, Error *error) {
    const size_t count = cell_count(plan);
    double *demands = memory_aligned(2 * count, sizeof *demands, error);
    if (!demands) {
        return false;
    }
    find_demands(plan, errors, demands + count, demands);
    SampleRound *round = plan->round;
    round->mean = (CellRound){round->mean.end, MIN(round->mean.end * ROUND_GROWTH, FILM_MAX_SPP)};
    for (size_t cell = 0; cell < count; cell++) {
        round->cells[cell].start = round->cells[cell].end;
    }
    const uint64_t budget = rect_pixels(plan->area) * round->mean.end;
    double low = FLT_MIN;
    double high = FLT_MAX;
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = sqrt(low * high);
        *(grant(plan, demands, middle) <= budget ? &low : &high) = middle;
    }
    grant(plan, demands, low);
    free(demands);
    return true;
}

uint32_t sample_plan_reach(const SamplePlan *plan, const ErrorMap *errors, uint32_t mean_spp,
                           double goal) {
    const uint32_t left = plan->round->mean.end - mean_spp;
    uint32_t means[REACH_STEPS];
    double totals[REACH_STEPS] = {0};
    for (int step = 0; step < REACH_STEPS; step++) {
        means[step] = mean_spp + (uint32_t)howmany((uint64_t)left * (step + 1), REACH_STEPS);
    }
    for (size_t cell = 0; cell < cell_count(plan); cell++) {
        const double now = error_sum(errors, rect_intersect(cell_pixels(plan, cell), errors->area));
        const double spp = sample_plan_spp(plan, cell, mean_spp);
        for (int step = 0; step < REACH_STEPS; step++) {
            totals[step] +=
                now * pow(spp / sample_plan_spp(plan, cell, means[step]), errors->decay);
        }
    }
    int step = 0;
    while (step + 1 < REACH_STEPS && totals[step] > goal * (double)rect_pixels(errors->area)) {
        step++;
    }
    return means[step];
}
