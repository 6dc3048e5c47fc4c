#include "support/chi_square.h"

#include "kernel/texture/texture_image.h"

enum {
    BANDS = 12,
    SECTORS = 12,
    BINS = BANDS * SECTORS,
    SUBDIVISIONS = 20,
    DRAWS = 30000,
};

#define LEAST_EXPECTED 10.0 /* Thinner bins are pooled. */

/* By polar angle, so that lobes near the poles are resolved as well as any. */
static int bin_of(Vec3 w) {
    const float polar = acosf(clamp_float(w.z, -1.0f, 1.0f)) * INV_PI;
    const float turns = fraction_of(atan2f(w.y, w.x) * 0.5f * INV_PI);
    return clamp_int((int)(polar * BANDS), 0, BANDS - 1) * SECTORS + (int)(turns * SECTORS);
}

static void integrate_density(DirectionDensity *density, const void *context,
                              double expected[BINS]) {
    const int rows = BANDS * SUBDIVISIONS, columns = SECTORS * SUBDIVISIONS;
    for (int row = 0; row < rows; row++) {
        const float polar = PI * ((float)row + 0.5f) / (float)rows;
        const float sine = sinf(polar);
        const double area = 2.0 * PI * PI * sine / (rows * columns);
        for (int column = 0; column < columns; column++) {
            const float azimuth = 2.0f * PI * ((float)column + 0.5f) / (float)columns;
            const Vec3 w = vec3(sine * cosf(azimuth), sine * sinf(azimuth), cosf(polar));
            expected[row / SUBDIVISIONS * SECTORS + column / SUBDIVISIONS] +=
                DRAWS * area * density(context, w);
        }
    }
}

/* By Wilson and Hilferty's cube root. */
static double chi_square_deviations(const double observed[BINS], const double expected[BINS]) {
    double statistic = 0.0, pooled_observed = 0.0, pooled_expected = 0.0;
    int freedom = 1;
    for (int i = 0; i < BINS; i++) {
        if (expected[i] < LEAST_EXPECTED) {
            pooled_observed += observed[i];
            pooled_expected += expected[i];
        } else {
            statistic += pow(observed[i] - expected[i], 2.0) / expected[i];
            freedom++;
        }
    }
    statistic += pow(pooled_observed - pooled_expected, 2.0) / fmax(pooled_expected, 1.0);
    const double variance = 2.0 / (9.0 * freedom);
    return (cbrt(statistic / freedom) - (1.0 - variance)) / sqrt(variance);
}

double chi_square_of_directions(DirectionDraw *draw, DirectionDensity *density,
                                const void *context) {
    double observed[BINS] = {0}, expected[BINS] = {0};
    uint64_t random = 1;
    for (int i = 0; i < DRAWS; i++) {
        Vec3 direction;
        if (draw(context, &random, &direction)) {
            observed[bin_of(direction)]++;
        }
    }
    integrate_density(density, context, expected);
    return chi_square_deviations(observed, expected);
}
