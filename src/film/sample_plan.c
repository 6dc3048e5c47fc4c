/* The card waits while a round is planned, so the loops over cells are kept plain enough to run as
 * vectors. */
#include "film/sample_plan.h"

#include "base/memory.h"
#include "math/scalar.h"

enum {
    /* Each round costs a run of the filter and the drain of a launch, so there are few. */
    SECOND_ROUND_SPP = 64,
    ROUND_GROWTH = 4,
    BISECTIONS = 16,
    REACH_STEPS = 16,
};

/* Every cell keeps gaining, so that one whose rare light was missed is found out in time. */
#define LEAST_GROWTH 1.5f
#define MOST_GROWTH_OVER_MEAN 6.0f

/* Of the mean. It keeps the price of a sample within PRICE_RANGE of its first guess. */
#define LEAST_ERROR_SHARE 1e-8
#define PRICE_RANGE 0x1p15f

/* How far a kind of estimate is trusted. A cell that is steered by its own noise stops when it is
 * too dark, which is a bias, so most of its error is taken from the cells round it. */
typedef struct ErrorModel {
    float decay; /* Error goes as samples to the power -`decay`. */
    float own_share;
    int radius;
} ErrorModel;

static ErrorModel error_model(const CellErrors *errors) {
    /* The filter gains less from each sample, as its bias remains. */
    return errors->is_filtered ? (ErrorModel){0.6f, 0.5f, 1} : (ErrorModel){1.0f, 0.0f, 2};
}

static size_t cell_count(const SamplePlan *plan) {
    return rect_pixels(film_cell_grid(plan->area));
}

static size_t round_bytes(const SamplePlan *plan) {
    return sizeof(SampleRound) + cell_count(plan) * sizeof(CellRound);
}

size_t sample_plan_bytes(const SamplePlan *plan) {
    return plan->round ? round_bytes(plan) : 0;
}

bool sample_plan_create(Rect area, SamplePlan *plan, Error *error) {
    plan->area = area;
    plan->round = memory_zeroed(1, round_bytes(plan), error);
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
                 mean.end <= FILM_MAX_SPP && plan->round->check.mean_spp <= mean.end;
    for (size_t i = 0; holds && i < cell_count(plan); i++) {
        const CellRound cell = plan->round->cells[i];
        holds = cell.start <= cell.end && cell.end > 0 && cell.end <= FILM_MAX_SPP;
    }
    return holds;
}

static double round_share(const SamplePlan *plan, uint32_t mean_spp) {
    const CellRound mean = plan->round->mean;
    return (double)(mean_spp - mean.start) / (mean.end - mean.start);
}

static uint32_t cell_spp(CellRound cell, double share) {
    return cell.start + (uint32_t)(share * (cell.end - cell.start));
}

void sample_plan_fill_cells(const SamplePlan *plan, uint32_t first_sample, uint32_t sample_count,
                            uint32_t develop_spp, FilmCell *cells) {
    const double start = round_share(plan, first_sample);
    const double end = round_share(plan, first_sample + sample_count);
    const double developed = round_share(plan, develop_spp);
    const size_t count = cell_count(plan);
    for (size_t i = 0; i < count; i++) {
        const CellRound cell = plan->round->cells[i];
        const uint32_t first = cell_spp(cell, start);
        cells[i] = (FilmCell){first, cell_spp(cell, end) - first, cell_spp(cell, developed)};
    }
}

double sample_plan_mean(const SamplePlan *plan, uint32_t mean_spp) {
    const Rect grid = film_cell_grid(plan->area);
    const double share = round_share(plan, mean_spp);
    const CellRound *cell = plan->round->cells;
    uint64_t samples = 0;
    for (int row = grid.y; row < grid.y + grid.height; row++) {
        for (int column = grid.x; column < grid.x + grid.width; column++) {
            samples +=
                rect_pixels(film_cell_pixels(plan->area, column, row)) * cell_spp(*cell++, share);
        }
    }
    return (double)samples / (double)rect_pixels(plan->area);
}

static void add_row(float *sums, const float *values, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) {
        sums[i] += values[i];
    }
}

/* The sum of a square round each value of a grid, whose border is repeated. `spare` has room for a
 * row, and for `radius` more values at each end. */
static void sum_neighbourhoods(const float *values, Rect grid, int radius, float *spare,
                               float *sums) {
    const int width = grid.width;
    float *columns = &spare[radius];
    memset(sums, 0, rect_pixels(grid) * sizeof *sums);
    for (int y = 0; y < grid.height; y++, sums += width) {
        memset(columns, 0, width * sizeof *columns);
        for (int near = y - radius; near <= y + radius; near++) {
            add_row(columns, &values[(size_t)clamp_int(near, 0, grid.height - 1) * width], width);
        }
        for (int beyond = 1; beyond <= radius; beyond++) {
            columns[-beyond] = columns[0];
            columns[width - 1 + beyond] = columns[width - 1];
        }
        for (int offset = -radius; offset <= radius; offset++) {
            add_row(sums, &columns[offset], width);
        }
    }
}

/* What the cells bid for the next round's samples. */
typedef struct Auction {
    size_t count;
    float *demands, *starts, *pixels;
    float most_growth;
} Auction;

/* With an error of c / n in each cell, the total is least when n goes as the root of c. Where error
 * falls more slowly than that, the rounds close in on the same best shares. The auction's other
 * tables serve as spare room. */
static void find_demands(const SamplePlan *plan, const CellErrors *errors, const Auction *auction) {
    const ErrorModel model = error_model(errors);
    const CellRound *cells = plan->round->cells;
    float *constants = auction->starts, *demands = auction->demands;
#pragma omp simd
    for (size_t i = 0; i < auction->count; i++) {
        constants[i] = errors->means[i] * (float)(int32_t)cells[i].end;
    }
    sum_neighbourhoods(constants, film_cell_grid(plan->area), model.radius, auction->pixels,
                       demands);
    const float near_share = (1 - model.own_share) / square((float)(2 * model.radius + 1));
    const float least = (float)(LEAST_ERROR_SHARE * errors->mean * plan->round->mean.end) + FLT_MIN;
#pragma omp simd
    for (size_t i = 0; i < auction->count; i++) {
        const float constant = model.own_share * constants[i] + near_share * demands[i];
        demands[i] = sqrtf(max_float(constant, least));
    }
}

static void describe_bidders(const SamplePlan *plan, const Auction *auction) {
    const Rect area = plan->area, grid = film_cell_grid(area);
    for (int row = 0; row < grid.height; row++) {
        const size_t first = (size_t)row * grid.width;
        const int height = film_cell_overlap(grid.y + row, area.y, area.height);
#pragma omp simd
        for (int i = 0; i < grid.width; i++) {
            auction->pixels[first + i] =
                (float)(height * film_cell_overlap(grid.x + i, area.x, area.width));
            auction->starts[first + i] = (float)(int32_t)plan->round->cells[first + i].end;
        }
    }
}

static int32_t granted_spp(const Auction *auction, size_t cell, float price) {
    const float start = auction->starts[cell];
    const float wanted = max_float(price * auction->demands[cell], LEAST_GROWTH * start);
    const int32_t spp = (int32_t)min_float(wanted, auction->most_growth * start);
    return MIN(spp, FILM_MAX_SPP); /* GCC would branch on a float's comparison with a constant. */
}

static double granted_samples(Auction auction, float price) {
    uint64_t samples = 0;
#pragma omp simd reduction(+ : samples)
    for (size_t i = 0; i < auction.count; i++) {
        samples += (uint32_t)((int32_t)auction.pixels[i] * granted_spp(&auction, i, price));
    }
    return (double)samples;
}

/* The highest, in samples for each unit of demand, that keeps to the budget. */
static float find_price(const Auction *auction, double budget) {
    double demand = 0;
#pragma omp simd reduction(+ : demand)
    for (size_t i = 0; i < auction->count; i++) {
        demand += auction->pixels[i] * auction->demands[i];
    }
    const float guess = (float)(budget / demand);
    float low = 0.125f, high = PRICE_RANGE;
    for (int step = 0; step < BISECTIONS; step++) {
        const float middle = sqrtf(low * high);
        *(granted_samples(*auction, guess * middle) <= budget ? &low : &high) = middle;
    }
    return guess * low;
}

bool sample_plan_advance(SamplePlan *plan, const CellErrors *errors, Error *error) {
    const size_t count = cell_count(plan);
    const size_t padding = 2 * (size_t)error_model(errors).radius;
    float *tables = memory_aligned(3 * count + padding, sizeof *tables, error);
    if (!tables) {
        return false;
    }
    SampleRound *round = plan->round;
    const uint32_t start = round->mean.end;
    const uint32_t end = MIN(MAX(start * ROUND_GROWTH, SECOND_ROUND_SPP), FILM_MAX_SPP);
    const Auction auction = {count, tables, tables + count, tables + 2 * count,
                             MOST_GROWTH_OVER_MEAN * (float)end / (float)start};
    find_demands(plan, errors, &auction);
    describe_bidders(plan, &auction);
    const float price = find_price(&auction, (double)rect_pixels(plan->area) * end);
    round->mean = (CellRound){start, end};
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        round->cells[i] =
            (CellRound){round->cells[i].end, (uint32_t)granted_spp(&auction, i, price)};
    }
    free(tables);
    return true;
}

/* The mean error that is expected at `later_spp`, from errors that were measured at `mean_spp`. */
static double error_expected(const SamplePlan *plan, const CellErrors *errors, uint32_t mean_spp,
                             uint32_t later_spp) {
    const float decay = error_model(errors).decay;
    const double now = round_share(plan, mean_spp), later = round_share(plan, later_spp);
    const Rect grid = film_cell_grid(plan->area);
    double total = 0;
    size_t i = 0;
    for (int row = grid.y; row < grid.y + grid.height; row++) {
        for (int column = grid.x; column < grid.x + grid.width; column++, i++) {
            const CellRound cell = plan->round->cells[i];
            const float fall =
                powf((float)cell_spp(cell, now) / (float)cell_spp(cell, later), decay);
            total += (float)rect_pixels(film_cell_pixels(errors->area, column, row)) *
                     errors->means[i] * fall;
        }
    }
    return total / (double)rect_pixels(errors->area);
}

uint32_t sample_plan_reach(const SamplePlan *plan, const CellErrors *errors, uint32_t mean_spp,
                           double goal) {
    uint32_t short_of = mean_spp, enough = MIN(plan->round->mean.end, ROUND_GROWTH * mean_spp);
    const uint32_t step = howmany(enough - short_of, REACH_STEPS);
    while (enough - short_of > step) {
        const uint32_t middle = (short_of + enough) / 2;
        *(error_expected(plan, errors, mean_spp, middle) <= goal ? &enough : &short_of) = middle;
    }
    return enough;
}
