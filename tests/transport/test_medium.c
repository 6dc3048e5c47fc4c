/* The phase function and free flight, against their closed forms. */
#include "draws.h"

#include "base/memory.h"
#include "kernel/medium/medium.h"
#include "kernel/ray.h"
#include "support/chi_square.h"

enum {
    POINTS = 100000,
    BANDS = 16,
};

static const float anisotropies[] = {-0.9f, -0.3f, 0.0f, 0.002f, 0.5f, 0.9f};

static void phase_samples_follow_its_density(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(anisotropies); i++) {
        const Phase phase = {anisotropies[i]};
        const Vec3 direction = random_direction(&seed);
        double sampled[BANDS] = {0};
        double integrated[BANDS] = {0};
        for (int j = 0; j < POINTS; j++) {
            const Vec2 u = lattice_point(j, POINTS);
            const float cosine = vec3_dot(phase_sample(phase, direction, u), direction);
            sampled[clamp_int((int)((cosine + 1) * BANDS / 2), 0, BANDS - 1)] += 1.0 / POINTS;
            integrated[(int)(u.x * BANDS)] += phase_eval(phase, 2 * u.x - 1) * 4 * M_PI / POINTS;
        }
        for (int band = 0; band < BANDS; band++) {
            assert_near(sampled[band], integrated[band], 1e-4);
        }
    }
}

typedef struct PhaseTrial {
    Phase sampled, evaluated;
    Vec3 direction;
} PhaseTrial;

static bool phase_trial_draw(const void *context, uint64_t *random, Vec3 *turned) {
    const PhaseTrial *trial = context;
    *turned = phase_sample(trial->sampled, trial->direction, random_pair(random));
    return true;
}

static float phase_trial_density(const void *context, Vec3 turned) {
    const PhaseTrial *trial = context;
    return phase_eval(trial->evaluated, vec3_dot(trial->direction, turned));
}

static double phase_deviations(float sampled_g, float evaluated_g, Vec3 direction) {
    const PhaseTrial trial = {{sampled_g}, {evaluated_g}, direction};
    return chi_square_of_directions(phase_trial_draw, phase_trial_density, &trial);
}

static void phase_samples_pass_a_chi_square_test_over_the_sphere(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT_OF(anisotropies); i++) {
        const float g = anisotropies[i];
        assert_true(phase_deviations(g, g, vec3(0.0f, 0.0f, -1.0f)) < MOST_DEVIATIONS);
        assert_true(phase_deviations(g, g, random_direction(&seed)) < MOST_DEVIATIONS);
    }
}

static void the_chi_square_test_sees_a_tenth_more_anisotropy(void **state) {
    (void)state;
    assert_true(phase_deviations(0.55f, 0.5f, vec3(0.6f, 0.0f, 0.8f)) > MOST_DEVIATIONS);
}

static void the_mean_scattered_direction_is_g_times_the_old_one(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT_OF(anisotropies); i++) {
        const Vec3 direction = random_direction(&seed);
        Vec3 mean = vec3(0.0f, 0.0f, 0.0f);
        for (int j = 0; j < POINTS; j++) {
            const Vec3 turned =
                phase_sample((Phase){anisotropies[i]}, direction, lattice_point(j, POINTS));
            assert_near(vec3_length(turned), 1, 1e-5);
            mean = vec3_madd(turned, 1.0f / POINTS, mean);
        }
        assert_vec3_near(mean, vec3_scale(direction, anisotropies[i]), 1e-3);
    }
}

static float channel(Rgb colour, int index) {
    return vec3_at(vec3(colour.r, colour.g, colour.b), index);
}

static void check_flight(Medium medium, Rgb beta, float limit) {
    const Ray segment = ray_make(vec3(0.0f, 0.0f, 0.0f), vec3(0.0f, 0.0f, 1.0f), limit);
    for (int c = 0; c < 3; c++) {
        double passed = 0;
        double scattered = 0;
        double distance = 0;
        for (int i = 0; i < POINTS; i++) {
            const FreeFlight flight =
                medium_sample_free_flight(&medium, segment, beta, lattice_point(i, POINTS));
            const double weight = channel(flight.weight, c) / (double)POINTS;
            *(flight.scatters ? &scattered : &passed) += weight;
            distance += flight.scatters ? weight * flight.t : 0;
        }
        const double extinction = channel(rgb_add(medium.sigma_a, medium.sigma_s), c);
        const double albedo = extinction > 0 ? channel(medium.sigma_s, c) / extinction : 0;
        const double depth = extinction * limit;
        assert_near(passed, exp(-depth), 2e-3);
        assert_near(scattered, albedo * (1 - exp(-depth)), 2e-3);
        assert_near(distance * extinction, albedo * (1 - (1 + depth) * exp(-depth)), 2e-3);
    }
}

static void flights_are_unbiased_in_every_channel(void **state) {
    (void)state;
    const Medium coloured = {.sigma_a = {0.1f, 0.0f, 1.0f}, .sigma_s = {0.3f, 2.0f, 40.0f}};
    const Medium clear_in_red = {.sigma_a = {0.0f, 0.5f, 0.0f}, .sigma_s = {0.0f, 0.0f, 1.0f}};
    check_flight(coloured, rgb_grey(1.0f), 0.7f);
    check_flight(coloured, rgb(0.2f, 1.0f, 0.5f), RAY_FAR);
    check_flight(clear_in_red, rgb(1.0f, 0.3f, 0.4f), 1.5f);
    check_flight(clear_in_red, rgb_grey(1.0f), RAY_FAR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(phase_samples_follow_its_density),
        cmocka_unit_test(phase_samples_pass_a_chi_square_test_over_the_sphere),
        cmocka_unit_test(the_chi_square_test_sees_a_tenth_more_anisotropy),
        cmocka_unit_test(the_mean_scattered_direction_is_g_times_the_old_one),
        cmocka_unit_test(flights_are_unbiased_in_every_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
