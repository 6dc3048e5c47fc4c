/* Plans passes for a simulated device. */
#include <math.h>

#include "pipeline/pass_planner.h"
#include "support/support.h"

typedef struct Outcome {
    uint32_t spp;
    int passes;
    double seconds, longest_pass;
} Outcome;

static PassPlanner planner_for(uint32_t goal_spp) {
    return (PassPlanner){.goal_spp = goal_spp,
                         .short_spp = 512,
                         .step_spp = 1,
                         .pass_seconds = 0.5,
                         .deadline = INFINITY};
}

static Outcome simulate(PassPlanner planner, double seconds_per_spp) {
    Outcome outcome = {0};
    while ((planner.last_spp = pass_planner_next(&planner, outcome.spp, outcome.seconds)) > 0) {
        outcome.spp += planner.last_spp;
        assert_true(planner.last_spp % planner.step_spp == 0 || outcome.spp == planner.goal_spp);
        planner.last_seconds = planner.last_spp * seconds_per_spp;
        outcome.passes++;
        outcome.seconds += planner.last_seconds;
        outcome.longest_pass = fmax(outcome.longest_pass, planner.last_seconds);
    }
    return outcome;
}

static void short_frame_is_one_pass(void **state) {
    (void)state;
    const Outcome outcome = simulate(planner_for(512), 1e-3);
    assert_int_equal(outcome.passes, 1);
    assert_int_equal(outcome.spp, 512);
}

static void long_frame_takes_passes_near_their_due(void **state) {
    (void)state;
    const Outcome outcome = simulate(planner_for(100000), 1e-3);
    assert_int_equal(outcome.spp, 100000);
    assert_true(outcome.longest_pass <= 0.75);
    assert_in_range(outcome.passes, 199, 203);
}

static void passes_reach_the_goal_exactly(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 1000; trial++) {
        PassPlanner planner = planner_for(1 + (uint32_t)(2000 * random_float(&seed)));
        planner.step_spp = 1 + (uint32_t)(9 * random_float(&seed));
        planner.short_spp = (uint32_t)(100 * random_float(&seed));
        const double seconds_per_spp = pow(10, 1 - 7 * random_float(&seed));
        assert_int_equal(simulate(planner, seconds_per_spp).spp, planner.goal_spp);
    }
}

static void time_limit_is_filled_but_not_passed(void **state) {
    (void)state;
    PassPlanner planner = planner_for(1000000);
    planner.short_spp = 0;
    planner.deadline = 3.3;
    const Outcome outcome = simulate(planner, 0.007);
    assert_int_equal(outcome.spp, (uint32_t)(3.3 / 0.007));
}

static void empty_film_gets_a_sample_even_past_the_deadline(void **state) {
    (void)state;
    PassPlanner planner = planner_for(100);
    planner.short_spp = 0;
    planner.deadline = -1;
    assert_int_equal(simulate(planner, 10).spp, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_frame_is_one_pass),
        cmocka_unit_test(long_frame_takes_passes_near_their_due),
        cmocka_unit_test(passes_reach_the_goal_exactly),
        cmocka_unit_test(time_limit_is_filled_but_not_passed),
        cmocka_unit_test(empty_film_gets_a_sample_even_past_the_deadline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
