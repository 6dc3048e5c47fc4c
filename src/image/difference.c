#include "image/difference.h"

#include "base/memory.h"
#include "image/display.h"

#define RELATIVE_MSE_FLOOR                                                                         \
    0.01 /* Added to the squared reference, so that black does not divide.                         \
          */

typedef struct Side {
    const StoredImage *stored;
    Image linear;
} Side;

static void tally_add(Tally *tally, int x, int y) {
    if (tally->count++ == 0) {
        tally->x = x;
        tally->y = y;
    }
}

static void extreme_add(Extreme *extreme, double value, int x, int y) {
    if (value > extreme->value) {
        *extreme = (Extreme){value, x, y};
    }
}

static bool all_finite(const float *values, int count) {
    bool finite = true;
    for (int i = 0; i < count; ++i) {
        finite &= isfinite(values[i]) != 0;
    }
    return finite;
}

Tally difference_find_not_finite(const Image *image) {
    Tally tally = {0};
    for (int y = 0; y < image->height; ++y) {
        for (int x = 0; x < image->width; ++x) {
            if (!all_finite(image_pixel(image, x, y), image->channels)) {
                tally_add(&tally, x, y);
            }
        }
    }
    return tally;
}

static bool same_bits(const float a[4], const float b[4]) {
    bool same = true;
    for (int i = 0; i < 4; ++i) {
        same &= float_bits(a[i]) == float_bits(b[i]);
    }
    return same;
}

/* Two integer images are compared as stored, since colour under an alpha of 0 is not in `linear`.
 */
static bool pixels_equal(const Side *a, const Side *b, size_t pixel) {
    if (a->stored->storage == STORAGE_FLOAT || b->stored->storage == STORAGE_FLOAT) {
        return same_bits(a->linear.values + 4 * pixel, b->linear.values + 4 * pixel);
    }
    float rgba[2][4];
    stored_image_pixel(a->stored, pixel, rgba[0]);
    stored_image_pixel(b->stored, pixel, rgba[1]);
    return same_bits(rgba[0], rgba[1]);
}

static Tally find_unequal(const Side *a, const Side *b) {
    Tally tally = {0};
    size_t pixel = 0;
    for (int y = 0; y < a->linear.height; ++y) {
        for (int x = 0; x < a->linear.width; ++x) {
            if (!pixels_equal(a, b, pixel++)) {
                tally_add(&tally, x, y);
            }
        }
    }
    return tally;
}

/* Zeroes pixels that are not finite, marking them in `marks`, and clamps to the low range. */
static void make_comparable(Image *image, TesseraRange range, Image *marks) {
    for (size_t pixel = 0; pixel < image_pixel_count(image); ++pixel) {
        float *rgba = image->values + 4 * pixel;
        if (!all_finite(rgba, 4)) {
            rgba[0] = rgba[1] = rgba[2] = 0.0f;
            rgba[3] = isfinite(rgba[3]) ? rgba[3] : 0.0f;
            marks->values[pixel] = 1.0f;
        }
        for (int i = 0; range == TESSERA_RANGE_LOW && i < 3; ++i) {
            rgba[i] = clamp_float(rgba[i], 0.0f, saturate_float(rgba[3]));
        }
    }
}

/* Half a step, with a little to spare. A float may have been stored as a half. */
static double alpha_rounding(Storage storage) {
    const double steps = storage == STORAGE_8_BITS    ? UINT8_MAX
                         : storage == STORAGE_16_BITS ? UINT16_MAX
                                                      : 0x1p11;
    return 0.51 / steps;
}

static void measure_values(const Image *image, const Image *reference, TesseraRange range,
                           Difference *difference) {
    double squares = 0.0;
    double relative_squares = 0.0;
    for (int y = 0; y < image->height; ++y) {
        for (int x = 0; x < image->width; ++x) {
            const float *a = image_pixel(image, x, y);
            const float *b = image_pixel(reference, x, y);
            for (int i = 0; i < 3; ++i) {
                const double linear = (double)a[i] - b[i];
                const double shown = range == TESSERA_RANGE_LOW && linear != 0.0
                                         ? display_encode_srgb(a[i]) - display_encode_srgb(b[i])
                                         : linear;
                squares += shown * shown;
                relative_squares += linear * linear / ((double)b[i] * b[i] + RELATIVE_MSE_FLOOR);
                extreme_add(&difference->largest, fabs(shown), x, y);
            }
            const float alpha = fabsf(a[3] - b[3]);
            float *mark = image_pixel(&difference->map, x, y);
            extreme_add(&difference->alpha, alpha, x, y);
            *mark = clamp_float(alpha, *mark, 1.0f);
        }
    }
    const double count = 3.0 * (double)image_pixel_count(image);
    difference->relative_mse = relative_squares / count;
    difference->rmse = sqrt(squares / count);
    difference->psnr = -20.0 * log10(difference->rmse);
}

/* Tries every position, so that no flaw is diluted by lying across a grid. */
static bool find_worst_region(const Image *flip, Difference *difference, Error *error) {
    const int width = clamp_int(flip->width, 1, DIFFERENCE_REGION_SIDE);
    const int height = clamp_int(flip->height, 1, DIFFERENCE_REGION_SIDE);
    double *columns = memory_zeroed((size_t)flip->width, sizeof *columns, error);
    if (!columns) {
        return false;
    }
    Extreme worst = {0};
    for (int y = 0; y < flip->height; ++y) {
        double sum = 0.0;
        for (int x = 0; x < flip->width; ++x) {
            columns[x] += *image_pixel(flip, x, y);
            columns[x] -= y >= height ? *image_pixel(flip, x, y - height) : 0.0;
            sum += columns[x] - (x >= width ? columns[x - width] : 0.0);
            if (x + 1 >= width && y + 1 >= height) {
                extreme_add(&worst, sum, x + 1 - width, y + 1 - height);
            }
        }
    }
    free(columns);
    difference->region = (Rect){worst.x, worst.y, width, height};
    difference->region_flip = worst.value / (width * height);
    return true;
}

static bool measure_flip(const Image *image, const Image *reference, TesseraRange range,
                         Difference *difference, Error *error) {
    if (range == TESSERA_RANGE_HIGH &&
        !flip_choose_exposures(reference, &difference->exposures, error)) {
        return false;
    }
    Image flip = {0};
    const bool ok = flip_map(image, reference, difference->exposures, &flip, error) &&
                    find_worst_region(&flip, difference, error);
    double sum = 0.0;
    for (size_t pixel = 0; ok && pixel < image_pixel_count(&flip); ++pixel) {
        sum += flip.values[pixel];
        difference->max_flip = max_float(flip.values[pixel], (float)difference->max_flip);
        difference->map.values[pixel] =
            max_float(difference->map.values[pixel], flip.values[pixel]);
    }
    difference->mean_flip = sum / (double)image_pixel_count(image);
    image_free(&flip);
    return ok;
}

static bool measure_sides(Side *image, Side *reference, TesseraRange range, Difference *difference,
                          Error *error) {
    difference->not_finite = difference_find_not_finite(&image->linear);
    difference->reference_not_finite = difference_find_not_finite(&reference->linear);
    difference->unequal = find_unequal(image, reference);
    difference->alpha_rounding =
        fmax(alpha_rounding(image->stored->storage), alpha_rounding(reference->stored->storage));
    make_comparable(&image->linear, range, &difference->map);
    make_comparable(&reference->linear, range, &difference->map);
    measure_values(&image->linear, &reference->linear, range, difference);
    return measure_flip(&image->linear, &reference->linear, range, difference, error);
}

bool difference_measure(const StoredImage *image, const StoredImage *reference, TesseraRange range,
                        Difference *difference, Error *error) {
    *difference = (Difference){.size = {image->width, image->height},
                               .reference_size = {reference->width, reference->height}};
    if (!difference_sizes_match(difference)) {
        return true;
    }
    if (range == TESSERA_RANGE_AUTO) {
        const bool floats = image->storage == STORAGE_FLOAT && reference->storage == STORAGE_FLOAT;
        range = floats ? TESSERA_RANGE_HIGH : TESSERA_RANGE_LOW;
    }
    Side sides[2] = {{.stored = image}, {.stored = reference}};
    const bool ok = stored_image_to_linear(image, &sides[0].linear, error) &&
                    stored_image_to_linear(reference, &sides[1].linear, error) &&
                    image_create(image->width, image->height, 1, &difference->map, error) &&
                    measure_sides(&sides[0], &sides[1], range, difference, error);
    image_free(&sides[0].linear);
    image_free(&sides[1].linear);
    return ok;
}

void difference_free(Difference *difference) {
    image_free(&difference->map);
}
