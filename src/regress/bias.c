#include "regress/bias.h"

#include "math/scalar.h"
#include "regress/student.h"

enum {
    ALPHA = 3,
    FIRST_CELL_SIDE = 2, /* A region is 2x2 cells. Smaller ones are too far from normal. */
};

const BiasLimits bias_defaults = {
    .false_alarm_rate = 0.001, .max_bias = 0.001, .max_uncertainty = 0.1};

static const Option limit_options[] = {
    {"false-alarm-rate", "P", "The chance that noise alone fails the case.", option_real,
     offsetof(BiasLimits, false_alarm_rate), .minimum = 1e-12, .maximum = 0.5},
    {"max-bias", "V", "The relative difference that passes on top of noise.", option_real,
     offsetof(BiasLimits, max_bias), .maximum = 1},
    {"max-uncertainty", "V", "The largest change in the frame's mean that noise may hide.",
     option_real, offsetof(BiasLimits, max_uncertainty), .maximum = INFINITY},
};
const OptionTable bias_options = OPTION_TABLE("Statistical limits", limit_options);

/* Over some pixels of one channel. */
typedef struct PixelSums {
    double mean, variance, squared_variance;
} PixelSums;

typedef struct Cell {
    PixelSums test, reference;
} Cell;

typedef struct Grid {
    Cell *cells;
    int columns, rows, side;
} Grid;

typedef struct Trial {
    const Moments *test, *reference;
    const BiasLimits *limits;
    int channel;
    double rate_per_scale;
    double colour_rounding; /* A difference that the films alone can make. */
} Trial;

static void sums_add(PixelSums *sums, PixelSums more) {
    sums->mean += more.mean;
    sums->variance += more.variance;
    sums->squared_variance += more.squared_variance;
}

static PixelSums sums_of_pixel(const Moments *moments, int x, int y, int channel) {
    const double variance = image_pixel(&moments->variance, x, y)[channel];
    return (PixelSums){image_pixel(&moments->mean, x, y)[channel], variance, variance * variance};
}

/* Satterthwaite's degrees of freedom: those of one pixel where a firefly rules the variance. */
static double sums_freedom(PixelSums sums, int runs) {
    const double pixels =
        sums.squared_variance > 0.0 ? sums.variance * sums.variance / sums.squared_variance : 1.0;
    return (runs - 1) * pixels;
}

static int divide_up(int value, int divisor) {
    return (value + divisor - 1) / divisor;
}

static Grid grid_over(const Image *image, int side, Cell *cells) {
    return (Grid){cells, divide_up(image->width, side), divide_up(image->height, side), side};
}

static bool grid_is_one_region(const Grid *grid) {
    return grid->columns <= 2 && grid->rows <= 2;
}

static void grid_fill(Grid *grid, const Trial *trial) {
    memset(grid->cells, 0, (size_t)grid->columns * (size_t)grid->rows * sizeof(Cell));
    for (int y = 0; y < trial->test->mean.height; ++y) {
        for (int x = 0; x < trial->test->mean.width; ++x) {
            Cell *cell = &grid->cells[y / grid->side * grid->columns + x / grid->side];
            sums_add(&cell->test, sums_of_pixel(trial->test, x, y, trial->channel));
            sums_add(&cell->reference, sums_of_pixel(trial->reference, x, y, trial->channel));
        }
    }
}

static Cell grid_region(const Grid *grid, int column, int row) {
    Cell region = {0};
    for (int y = row; y < row + 2 && y < grid->rows; ++y) {
        for (int x = column; x < column + 2 && x < grid->columns; ++x) {
            sums_add(&region.test, grid->cells[y * grid->columns + x].test);
            sums_add(&region.reference, grid->cells[y * grid->columns + x].reference);
        }
    }
    return region;
}

/* Runs that happen to miss the rare bright paths come out both dark and quiet, which a t-test takes
 * for a bias. So they are never trusted to be less noisy than the reference's, which are more. */
static double noise_margin(const Trial *trial, Cell region, double z) {
    const Moments *test = trial->test;
    const Moments *reference = trial->reference;
    const double expected = region.reference.variance * reference->spp / test->spp;
    const double freedom = region.test.variance > expected
                               ? sums_freedom(region.test, test->runs)
                               : sums_freedom(region.reference, reference->runs);
    return student_critical_value(z, freedom) *
           sqrt(fmax(region.test.variance, expected) / test->runs +
                region.reference.variance / reference->runs);
}

static BiasFinding examine(const Trial *trial, const Grid *grid, int column, int row, double z) {
    const Image *frame = &trial->test->mean;
    const int x = column * grid->side;
    const int y = row * grid->side;
    const Rect area = {x, y, clamp_int(frame->width - x, 1, 2 * grid->side),
                       clamp_int(frame->height - y, 1, 2 * grid->side)};
    const double pixels = (double)area.width * area.height;
    const Cell region = grid_region(grid, column, row);
    const double margin =
        noise_margin(trial, region, z) + trial->limits->max_bias * fabs(region.reference.mean);
    const double rounding = trial->channel == ALPHA ? FILM_STEP : trial->colour_rounding;
    return (BiasFinding){area, trial->channel, region.test.mean / pixels,
                         region.reference.mean / pixels, margin / pixels + rounding};
}

static void record(const BiasFinding *finding, Image *scores, Bias *bias) {
    const double score = fabs(finding->mean - finding->reference_mean) / finding->margin;
    if (score >= bias->score) {
        bias->score = score;
        bias->worst = *finding;
    }
    const Rect area = finding->region;
    for (int y = area.y; y < area.y + area.height; ++y) {
        float *row = image_pixel(scores, area.x, y);
        for (int x = 0; x < area.width; ++x) {
            row[x] = max_float(row[x], (float)score);
        }
    }
}

/* Returns the finding for the last region. */
static BiasFinding test_regions(const Trial *trial, const Grid *grid, Image *scores, Bias *bias) {
    const int columns = clamp_int(grid->columns - 1, 1, grid->columns);
    const int rows = clamp_int(grid->rows - 1, 1, grid->rows);
    const double z = normal_critical_value(trial->rate_per_scale / ((double)columns * rows));
    BiasFinding finding = {0};
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            finding = examine(trial, grid, column, row, z);
            record(&finding, scores, bias);
        }
    }
    return finding;
}

/* Leaves each pixel's highest score in `scores`. The last scale's uncertainty is the frame's. */
static void test_scale(Trial trial, Grid grid, Image *scores, Bias *bias) {
    double margin = 0.0;
    double mean = 0.0;
    memset(scores->values, 0, image_pixel_count(scores) * sizeof *scores->values);
    for (trial.channel = 0; trial.channel < trial.test->mean.channels; ++trial.channel) {
        grid_fill(&grid, &trial);
        const BiasFinding last = test_regions(&trial, &grid, scores, bias);
        if (trial.channel != ALPHA) {
            margin += last.margin;
            mean += fabs(last.reference_mean);
        }
    }
    /* A frame that is black in both has nothing to be uncertain of. */
    bias->uncertainty = mean > 0.0 || bias->score > 0.0 ? margin / mean : 0.0;
}

static int count_scales(const Image *image) {
    int scales = 1;
    for (Grid grid = grid_over(image, FIRST_CELL_SIDE, NULL); !grid_is_one_region(&grid);
         grid = grid_over(image, 2 * grid.side, NULL)) {
        ++scales;
    }
    return scales;
}

/* A film's unit follows the light, so the frame's mean stands for it. */
static double colour_rounding(const Moments *reference) {
    const Image *mean = &reference->mean;
    double sum = 0.0;
    for (size_t i = 0; i < image_value_count(mean); ++i) {
        sum += i % (size_t)mean->channels == ALPHA ? 0.0 : fabsf(mean->values[i]);
    }
    const double unit = sum / (3.0 * (double)image_pixel_count(mean));
    return fmax(fmax(FILM_STEP * unit, reference->rounding), FLT_MIN);
}

bool bias_measure(const Moments *test, const Moments *reference, const BiasLimits *limits,
                  Bias *bias, Error *error) {
    *bias = (Bias){0};
    const Image *frame = &test->mean;
    const int scales = count_scales(frame);
    const Trial trial = {test, reference, limits,
                         .rate_per_scale = limits->false_alarm_rate / (scales * frame->channels),
                         .colour_rounding = colour_rounding(reference)};
    const Grid finest = grid_over(frame, FIRST_CELL_SIDE, NULL);
    Cell *cells =
        memory_aligned((size_t)finest.columns * (size_t)finest.rows, sizeof *cells, error);
    Image scores = {0};
    const bool ok = cells && image_create(frame->width, frame->height, 1, &scores, error) &&
                    image_create(frame->width, frame->height, 1, &bias->map, error);
    for (int scale = 0; ok && scale < scales; ++scale) {
        test_scale(trial, grid_over(frame, FIRST_CELL_SIDE << scale, cells), &scores, bias);
        for (size_t pixel = 0; pixel < image_pixel_count(frame); ++pixel) {
            bias->map.values[pixel] += 0.5f * square(scores.values[pixel]) / (float)scales;
        }
    }
    image_free(&scores);
    free(cells);
    return ok;
}

void bias_free(Bias *bias) {
    image_free(&bias->map);
}

bool bias_check(const Bias *bias, const BiasLimits *limits, Error *error) {
    static const char *const channels[] = {"red", "green", "blue", "alpha"};
    const BiasFinding *worst = &bias->worst;
    const Rect area = worst->region;
    if (bias->score > 1.0) {
        return error_set(
            error, STATUS_DIFFERENT,
            "the %dx%d region at %d,%d has a mean %s of %.5g, not %.5g +/- %.2g (%+.1f%%)",
            area.width, area.height, area.x, area.y, channels[worst->channel], worst->mean,
            worst->reference_mean, worst->margin,
            100.0 * (worst->mean / worst->reference_mean - 1.0));
    }
    return bias->uncertainty <= limits->max_uncertainty ||
           error_set(error, STATUS_DIFFERENT,
                     "too noisy to judge: a change of %.3g%% in the frame's mean could pass, and "
                     "the limit is %g%%; look for fireflies, or raise \"spp\"",
                     100.0 * bias->uncertainty, 100.0 * limits->max_uncertainty);
}
