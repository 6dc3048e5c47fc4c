/* The statistical test, on made-up renders whose true mean is known. */
#include "regress/bias.h"
#include "regress/student.h"
#include "support/support.h"

enum {
    WIDTH = 27,
    HEIGHT = 18,
    RUNS = 8,
    REFERENCE_RUNS = 32,
    TRIALS = 300,
};

/* Every pixel's mean is 1, or `gain` inside `area`. A share of it comes in rare bright samples. */
typedef struct Source {
    float spread;
    float firefly_chance, firefly_share;
    Rect area;
    float gain;
} Source;

static float draw(const Source *source, int x, int y, uint64_t *seed) {
    const Rect area = source->area;
    const bool inside =
        x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
    float value = 1.0f - source->firefly_share + source->spread * (random_float(seed) - 0.5f);
    if (random_float(seed) < source->firefly_chance) {
        value += source->firefly_share / source->firefly_chance;
    }
    return inside ? source->gain * value : value;
}

static Moments render(Source source, int runs, uint64_t *seed) {
    static float values[HEIGHT][WIDTH][3];
    const Image run = {WIDTH, HEIGHT, 3, &values[0][0][0]};
    Moments moments = {.spp = 1};
    Error error;
    for (int i = 0; i < runs; ++i) {
        for (int pixel = 0; pixel < WIDTH * HEIGHT; ++pixel) {
            float *rgb = image_pixel(&run, pixel % WIDTH, pixel / WIDTH);
            rgb[0] = rgb[1] = rgb[2] = draw(&source, pixel % WIDTH, pixel / WIDTH, seed);
        }
        assert_succeeds(moments_add(&moments, &run, &error), &error);
    }
    return moments;
}

static bool passes(Source test, Source reference, BiasLimits limits, uint64_t seed, Error *error) {
    Moments sides[2] = {render(test, RUNS, &seed), {.runs = 0}};
    sides[1] = render(reference, REFERENCE_RUNS, &seed);
    Bias bias;
    assert_succeeds(bias_measure(&sides[0], &sides[1], &limits, &bias, error), error);
    const bool passed = bias_check(&bias, &limits, error);
    bias_free(&bias);
    moments_free(&sides[0]);
    moments_free(&sides[1]);
    return passed;
}

/* At a rate high enough to count, and with no allowance for bias to hide behind. */
static int count_false_alarms(Source test, Source reference) {
    const BiasLimits limits = {.false_alarm_rate = 0.03, .max_uncertainty = INFINITY};
    int alarms = 0;
    Error error;
    for (uint64_t trial = 0; trial < TRIALS; ++trial) {
        alarms += !passes(test, reference, limits, trial << 32, &error);
    }
    return alarms;
}

static void false_alarms_stay_under_the_stated_rate(void **state) {
    (void)state;
    const Source quiet = {.spread = 0.1f}, loud = {.spread = 1.0f};
    const Source fireflies = {.spread = 0.01f, .firefly_chance = 0.005f, .firefly_share = 0.2f};
    assert_in_range(count_false_alarms(quiet, quiet), 0, 9);
    assert_in_range(count_false_alarms(loud, quiet), 0, 9);
    assert_in_range(count_false_alarms(fireflies, fireflies), 0, 9);
}

static void a_small_bias_everywhere_fails(void **state) {
    (void)state;
    const Source biased = {.spread = 0.5f, .area = {0, 0, WIDTH, HEIGHT}, .gain = 1.02f};
    Error error;
    assert_false(passes(biased, (Source){.spread = 0.5f}, bias_defaults, 1, &error));
    assert_contains(error.message, "the 27x18 region at 0,0");
}

static void two_patches_that_cancel_in_the_mean_fail(void **state) {
    (void)state;
    const Source left = {.spread = 0.2f, .area = {0, 0, 4, 4}, .gain = 1.1f};
    const Source corner = {.spread = 0.2f, .area = {WIDTH - 4, HEIGHT - 4, 4, 4}, .gain = 1.1f};
    Error error;
    assert_false(passes(corner, left, bias_defaults, 1, &error));
    assert_contains(error.message, "x4 region");
}

static void images_with_no_noise_are_held_to_the_allowed_bias(void **state) {
    (void)state;
    const Rect all = {0, 0, WIDTH, HEIGHT};
    const Source flat = {.spread = 0}, black = {.area = all, .gain = 0};
    Error error;
    assert_succeeds(passes(black, black, bias_defaults, 1, &error), &error);
    assert_succeeds(passes((Source){.area = all, .gain = 1.0005f}, flat, bias_defaults, 1, &error),
                    &error);
    assert_false(passes((Source){.area = all, .gain = 1.002f}, flat, bias_defaults, 1, &error));
    assert_false(passes(flat, black, bias_defaults, 1, &error));
}

static void noise_that_could_hide_anything_fails(void **state) {
    (void)state;
    const Source wild = {.firefly_chance = 0.002f, .firefly_share = 1};
    Error error;
    assert_false(passes(wild, wild, bias_defaults, 1, &error));
    assert_contains(error.message, "too noisy to judge");
}

static void moments_are_the_sample_mean_and_variance(void **state) {
    (void)state;
    float values[] = {1002, 1004, 1004, 1010};
    Moments moments = {0};
    Error error;
    for (int i = 0; i < 4; ++i) {
        assert_succeeds(moments_add(&moments, &(Image){1, 1, 1, &values[i]}, &error), &error);
    }
    assert_near(moments.mean.values[0], 1005, 1e-4);
    assert_near(moments.variance.values[0], 12, 1e-3);
    moments_free(&moments);
}

static void critical_values_match_the_tables(void **state) {
    (void)state;
    const double z = normal_critical_value(0.001);
    assert_near(z, 3.290527, 1e-6);
    assert_near(student_critical_value(z, 7) / 5.408, 1.005, 0.005); /* High by under 1%. */
    assert_near(student_critical_value(z, 120), 3.373, 0.002);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_alarms_stay_under_the_stated_rate),
        cmocka_unit_test(a_small_bias_everywhere_fails),
        cmocka_unit_test(two_patches_that_cancel_in_the_mean_fail),
        cmocka_unit_test(images_with_no_noise_are_held_to_the_allowed_bias),
        cmocka_unit_test(noise_that_could_hide_anything_fails),
        cmocka_unit_test(moments_are_the_sample_mean_and_variance),
        cmocka_unit_test(critical_values_match_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
