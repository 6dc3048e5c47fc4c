/* The rule for `--exposure auto`, on made-up frames. */
#include "staging/exposure.h"
#include "support/support.h"

enum {
    SAMPLES = 100
};

/* `first` fills that many samples, and `rest` the others. */
static float stops_for(ExposureSample first, int count, ExposureSample rest, bool is_studio_lit) {
    ExposureSample samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] = i < count ? first : rest;
    }
    float stops = NAN;
    Error error;
    assert_succeeds(exposure_choose(samples, SAMPLES, is_studio_lit, &stops, &error), &error);
    return stops;
}

/* `light` is the radiance of white. */
static ExposureSample lit(float albedo, float light) {
    return (ExposureSample){.scattered = rgb_grey(light * min_float(albedo + 0.04f, 1)),
                            .albedo = rgb_grey(albedo),
                            .hit = true};
}

static ExposureSample glowing(float radiance) {
    return (ExposureSample){.direct = rgb_grey(radiance), .hit = true};
}

static ExposureSample sky(float radiance) {
    return (ExposureSample){.direct = rgb_grey(radiance)};
}

static void dark_and_white_models_get_the_same_exposure(void **state) {
    (void)state;
    assert_near(stops_for(lit(0.02f, 0.85f / 8), 30, sky(0), false), 3, 1e-6);
    assert_near(stops_for(lit(1.0f, 0.85f / 8), 30, sky(0), false), 3, 1e-6);
    assert_near(stops_for(lit(0.5f, 0.85f * 1024), 30, sky(0), false), -10, 1e-6);
}

static void a_lamp_or_window_in_view_does_not_darken_a_room(void **state) {
    (void)state;
    assert_near(stops_for(glowing(500), 10, lit(0.7f, 0.85f / 4), false), 2, 1e-6);
    assert_near(stops_for(sky(500), 10, lit(0.7f, 0.85f / 4), false), 2, 1e-6);
}

static void a_hot_spot_does_not_black_out_the_rest(void **state) {
    (void)state;
    assert_near(stops_for(lit(0.5f, 1000), 30, lit(0.5f, 0.85f), false), -3, 1e-6);
}

static ExposureSample under_card(ExposureSample sample, float card) {
    sample.card = card;
    return sample;
}

static void metal_under_a_lamp_does_not_burn_out_the_rest(void **state) {
    (void)state;
    const ExposureSample grey = under_card(lit(0.4f, 0.85f / 2), 0.85f / 2);
    assert_near(stops_for(under_card(lit(1, 1e-4f), 0.85f / 2), 70, grey, false), 1, 1e-6);
    assert_near(stops_for(under_card(lit(1, 0.85f / 12), 0.85f / 2), 90, grey, false), 1, 1e-6);
    /* The card changes nothing where it roughly agrees, or where a surface shows its own light. */
    assert_near(stops_for(under_card(lit(1, 0.85f / 8), 0.85f / 2), 100, grey, false), 3, 1e-6);
    assert_near(stops_for(under_card(glowing(0.4f), 100), 50, sky(0), false), 0, 0);
}

static void a_backdrop_does_not_burn_out(void **state) {
    (void)state;
    assert_near(stops_for(lit(0.5f, 0.01f), 30, sky(1.8f), false), -1, 1e-6);
    assert_near(stops_for(lit(0.5f, 0.01f), 30, sky(0.2f), true), 0.3, 1e-6);
}

static void unlit_colours_are_shown_as_they_are(void **state) {
    (void)state;
    assert_near(stops_for(glowing(0.4f), 50, sky(0.2f), true), 0, 0);
    assert_near(stops_for(glowing(16), 50, sky(0), false), -4, 1e-6);
}

static void a_black_frame_is_left_alone(void **state) {
    (void)state;
    assert_near(stops_for(lit(0.5f, 0), 50, sky(0), false), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dark_and_white_models_get_the_same_exposure),
        cmocka_unit_test(a_lamp_or_window_in_view_does_not_darken_a_room),
        cmocka_unit_test(a_hot_spot_does_not_black_out_the_rest),
        cmocka_unit_test(metal_under_a_lamp_does_not_burn_out_the_rest),
        cmocka_unit_test(a_backdrop_does_not_burn_out),
        cmocka_unit_test(unlit_colours_are_shown_as_they_are),
        cmocka_unit_test(a_black_frame_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
