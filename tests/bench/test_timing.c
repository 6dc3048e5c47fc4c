#include <math.h>

#include "bench/timing.h"
#include "support/support.h"

enum {
    TRIALS = 2000,
    RUNS = 5,
};

/* Noise only ever adds time, and has a long tail. */
static Timing noisy(uint64_t *seed, double seconds, double noise) {
    Timing timing = {.runs = RUNS};
    for (int i = 0; i < RUNS; i++) {
        timing.seconds[i] = seconds * (1 - noise * log(1.0 - random_float(seed)));
    }
    return timing;
}

static double alarm_rate(bool (*alarm)(const Timing *, const Timing *), double ratio,
                         double noise) {
    uint64_t seed = 1;
    int alarms = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const Timing earlier = noisy(&seed, 1, noise);
        const Timing later = noisy(&seed, ratio, noise);
        alarms += alarm(&later, &earlier);
    }
    return (double)alarms / TRIALS;
}

static void median_and_spread_ignore_a_stray_run(void **state) {
    (void)state;
    const Timing odd = {5, {12, 900, 10, 11, 13}};
    const Timing even = {4, {4, 1, 3, 2}};
    assert_near(timing_median(&odd), 12, 0);
    assert_near(timing_spread(&odd), 1.4826, 1e-9);
    assert_near(timing_median(&even), 2.5, 0);
}

static void equal_things_tie(void **state) {
    (void)state;
    assert_near(alarm_rate(timing_is_slower, 1, 0.002), 0, 0.001);
    assert_near(alarm_rate(timing_is_slower, 1, 0.05), 0, 0.03);
    assert_near(alarm_rate(timing_has_regressed, 1, 0.05), 0, 0.002);
    assert_near(alarm_rate(timing_has_regressed, 1.03, 0.002), 0, 0);
    assert_near(alarm_rate(timing_is_slower, 0.5, 0.05), 0, 0);
}

static void real_differences_are_seen(void **state) {
    (void)state;
    assert_near(alarm_rate(timing_is_slower, 1.02, 0.002), 1, 0.01);
    assert_near(alarm_rate(timing_has_regressed, 1.08, 0.005), 1, 0.01);
    assert_near(alarm_rate(timing_has_regressed, 1.4, 0.05), 1, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(median_and_spread_ignore_a_stray_run),
        cmocka_unit_test(equal_things_tie),
        cmocka_unit_test(real_differences_are_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
