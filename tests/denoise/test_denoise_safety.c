/* The filter helps where it can, and does no harm where it cannot. */
#include "base/memory.h"
#include "device.h"
#include "pictures.h"
#include "support/support.h"

#define NOISE 1.2f /* Of one sample, about as in a lit room. */
#define GLARE 1e6f

enum {
    SIDE = 64
};

static Picture filtered(Subject subject, uint32_t spp, float noise) {
    const Picture picture = picture_render(subject, SIDE, SIDE, spp, noise);
    picture_filter(&picture);
    return picture;
}

static void assert_helps(Picture picture, double least_gain) {
    const double gain = picture_gain(&picture);
    if (!(gain >= least_gain)) {
        fail_msg("at %u spp the gain is %g, and not %g", picture.job.spp, gain, least_gain);
    }
    assert_near(picture_brightness(&picture), 1, picture.job.spp > 1 ? 0.03 : 0.05);
    picture_free(&picture);
}

static void error_falls_and_brightness_stays_from_one_sample_up(void **state) {
    (void)state;
    assert_helps(filtered(subject_walls, 1, NOISE), 20);
    assert_helps(filtered(subject_walls, 3, NOISE), 20);
    assert_helps(filtered(subject_walls, 16, NOISE), 20);
    assert_helps(filtered(subject_walls, 512, NOISE), 5);
}

/* Made-up noise is not the tracer's, so this is looser than on real frames. */
static void the_forecast_follows_the_error(void **state) {
    (void)state;
    for (uint32_t spp = 4; spp <= 16384; spp *= 8) {
        Picture picture = filtered(subject_walls, spp, NOISE);
        assert_near(log2(picture_forecast_ratio(&picture)), 0, 1);
        picture_free(&picture);
    }
}

/* Detail in the light itself, of which the guides show nothing. */
static TruePixel subject_caustic(int x, int y) {
    TruePixel pixel = subject_walls(x, y);
    const float ripple = sinf(0.02f * (float)(x * x)) * sinf(0.015f * (float)(y * y));
    pixel.scattered = rgb_scale(pixel.scattered, 1 + 0.5f * ripple);
    return pixel;
}

static void error_never_rises_at_high_sample_counts(void **state) {
    (void)state;
    for (uint32_t spp = 512; spp <= FILM_MAX_SPP; spp *= 16) {
        assert_helps(filtered(subject_caustic, spp, NOISE), 1);
    }
}

static TruePixel subject_black(int x, int y) {
    TruePixel pixel = subject_walls(x, y);
    pixel.scattered = rgb_grey(0);
    return pixel;
}

static void a_black_frame_stays_black(void **state) {
    (void)state;
    Picture picture = filtered(subject_black, 4, NOISE);
    for (int i = 0; i < SIDE * SIDE; i++) {
        assert_near(rgb_largest(picture.job.output[i]), 0, 1e-5);
    }
    picture_free(&picture);
}

/* A sky of one colour, as the tracer gives it to be filtered. */
static TruePixel subject_even(int x, int y) {
    (void)x;
    (void)y;
    return (TruePixel){.scattered = rgb(0.3f, 0.5f, 0.9f), .albedo = rgb_grey(1)};
}

static void even_light_with_no_noise_stays_as_it_is(void **state) {
    (void)state;
    for (uint32_t spp = 1; spp <= 16; spp *= 4) {
        Picture picture = filtered(subject_even, spp, 0);
        for (int i = 0; i < SIDE * SIDE; i++) {
            assert_near(picture.job.output[i].g, subject_even(0, 0).scattered.g, 5e-4);
        }
        picture_free(&picture);
    }
}

static void frames_smaller_than_the_halo_keep_their_light(void **state) {
    (void)state;
    static const int sizes[][2] = {{1, 1}, {2, 40}, {9, 5}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Picture picture = picture_render(subject_walls, sizes[i][0], sizes[i][1], 16, 0.1f);
        picture_filter(&picture);
        assert_near(picture_brightness(&picture), 1, 0.03);
        picture_free(&picture);
    }
}

/* A lamp seen directly on the left, and one seen in a mirror on the right. */
static TruePixel subject_glare(int x, int y) {
    TruePixel pixel = subject_black(x, y);
    if (y >= 30 && y < 34) {
        pixel.direct = rgb_grey(x >= 10 && x < 14 ? GLARE : 0);
        pixel.scattered = rgb_grey(x >= 45 && x < 49 ? GLARE : 0);
    }
    return pixel;
}

static void a_blinding_light_leaves_the_black_beside_it_black(void **state) {
    (void)state;
    Picture picture = filtered(subject_glare, 16, 0);
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i % SIDE, y = i / SIDE;
        const bool touches_reflection = x >= 43 && x < 51 && y >= 28 && y < 36;
        const float raw = picture_raw(&picture, x, y).g;
        assert_near(picture.job.output[i].g, raw, 1e-4 * raw + (touches_reflection ? 0.08 : 0.001));
    }
    picture_free(&picture);
}

static TruePixel subject_highlight(int x, int y) {
    const bool inside = hypotf((float)x - 32, (float)y - 32) < 12;
    return (TruePixel){.scattered = rgb_scale(rgb(1, 0.7f, 0.6f), inside ? 20 : 0.03f),
                       .albedo = rgb(0.5f, 0.35f, 0.3f),
                       .normal = vec3(0, 0, 1),
                       .depth = 1};
}

static void a_noisy_highlight_gets_no_black_specks(void **state) {
    (void)state;
    Picture picture = filtered(subject_highlight, 1, NOISE);
    for (int i = 0; i < SIDE * SIDE; i++) {
        assert_true(picture.job.output[i].r >
                    0.02f * subject_highlight(i % SIDE, i / SIDE).scattered.r);
    }
    picture_free(&picture);
}

static void a_firefly_is_removed(void **state) {
    (void)state;
    Picture picture = picture_render(subject_walls, SIDE, SIDE, 16, NOISE);
    const TruePixel pixel = subject_walls(10, 50);
    picture_set(&picture, 10, 50, &pixel, (Rgb[]){rgb_grey(1e4f), pixel.scattered});
    picture_filter(&picture);
    assert_near(picture_filtered(&picture, 10, 50).g / pixel.scattered.g, 1, 0.5);
    assert_helps(picture, 20);
}

static TruePixel walls_times(int x, int y, float factor) {
    TruePixel pixel = subject_walls(x, y);
    pixel.scattered = rgb_scale(pixel.scattered, factor);
    return pixel;
}

static TruePixel subject_dim(int x, int y) {
    return walls_times(x, y, 1e-3f);
}

static TruePixel subject_bright(int x, int y) {
    return walls_times(x, y, 1e3f);
}

static void a_thousand_times_more_or_less_light_changes_nothing(void **state) {
    (void)state;
    Picture usual = filtered(subject_walls, 16, NOISE);
    const Subject subjects[] = {subject_dim, subject_bright};
    const float whites[] = {1e-3f, 1e3f};
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        Picture picture = picture_render(subjects[i], SIDE, SIDE, 16, NOISE);
        picture.job.white = whites[i];
        picture_filter(&picture);
        assert_near(picture_gain(&picture) / picture_gain(&usual), 1, 0.01);
        picture_free(&picture);
    }
    picture_free(&usual);
}

/* A disc with soft edges, before a background that is transparent above and sky below. */
static TruePixel subject_cut_out(int x, int y) {
    const float coverage = saturate_float(20 - hypotf((float)x - 32, (float)y - 32));
    const Rgb albedo = rgb_grey(0.7f * coverage);
    return (TruePixel){.scattered = albedo,
                       .direct = rgb_grey(y < 32 ? 0 : 1 - coverage),
                       .albedo = albedo,
                       .normal = vec3(0, 0, coverage),
                       .depth = coverage,
                       .transparency = y < 32 ? 1 - coverage : 0};
}

static void no_light_spreads_into_the_background(void **state) {
    (void)state;
    Picture picture = filtered(subject_cut_out, 16, NOISE);
    for (int i = 0; i < SIDE * SIDE; i++) {
        const TruePixel pixel = subject_cut_out(i % SIDE, i / SIDE);
        const double tolerance = pixel.depth > 0 ? 0.15 : 0;
        assert_near(picture.job.output[i].g, pixel.scattered.g + pixel.direct.g, tolerance);
    }
    assert_helps(picture, 20);
}

/* A horizon whose coverage is as ragged as four samples leave it. */
static TruePixel subject_horizon(int x, int y) {
    uint64_t random = (uint64_t)y * SIDE + x;
    const float coverage =
        saturate_float(floorf(1.6f * (float)(y - 31) + 2 * random_float(&random)) / 4);
    return (TruePixel){.scattered = rgb_grey(0.5f * coverage),
                       .albedo = rgb_grey(0.7f * coverage),
                       .normal = vec3(0, 0, coverage),
                       .depth = coverage,
                       .transparency = 1 - coverage};
}

static void colour_follows_alpha_along_a_transparent_edge(void **state) {
    (void)state;
    Picture picture = filtered(subject_horizon, 4, 0.2f);
    double squared_error = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        const float expected = subject_horizon(i % SIDE, i / SIDE).scattered.g;
        squared_error += square(picture.job.output[i].g - expected);
    }
    assert_near(sqrt(squared_error / SIDE), 0, 0.06); /* For each column of the edge. */
    picture_free(&picture);
}

/* Negative lobes of a pixel filter can cancel the weights, or leave them or the light below 0. */
static void negative_weights_give_a_finite_image(void **state) {
    (void)state;
    Picture picture = picture_render(subject_walls, SIDE, SIDE, 4, NOISE);
    for (int i = 0; i < SIDE * SIDE; i += 7) {
        picture.job.film.light[i].negatives[0] = i % 3;
        picture.job.film.light[i].negatives[1] = i / 3 % 3;
    }
    picture_filter(&picture);
    assert_true(picture_gain(&picture) > 1);
    picture_free(&picture);
}

/* Each channel of each pixel is black, or anywhere in twelve orders of magnitude. */
static TruePixel subject_chaos(int x, int y) {
    uint64_t random = (uint64_t)y * SIDE + x;
    float values[7];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const float exponent = 16 * random_float(&random);
        values[i] = exponent < 12 ? GLARE * powf(0.1f, exponent) : 0;
    }
    return (TruePixel){.scattered = rgb(values[0], values[1], values[2]),
                       .albedo = rgb_saturate(rgb(values[3], values[4], values[5])),
                       .normal = vec3(0, 0, x % 2 ? 1 : -1),
                       .depth = values[6]};
}

/* The last clamp would turn a NaN into a black pixel. */
static void the_wildest_film_does_not_overflow_the_halves(void **state) {
    (void)state;
    for (uint32_t spp = 1; spp <= FILM_MAX_SPP; spp *= 1024) {
        Picture picture = filtered(subject_chaos, spp, 0);
        for (int i = 0; i < SIDE * SIDE; i++) {
            const bool is_lit = rgb_mean(picture_raw(&picture, i % SIDE, i / SIDE)) > 1;
            assert_true(!is_lit || rgb_mean(picture.job.output[i]) > 0);
            assert_true(rgb_largest(picture.job.output[i]) < 1.01f * GLARE);
        }
        picture_free(&picture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(error_falls_and_brightness_stays_from_one_sample_up),
        cmocka_unit_test(the_forecast_follows_the_error),
        cmocka_unit_test(error_never_rises_at_high_sample_counts),
        cmocka_unit_test(a_black_frame_stays_black),
        cmocka_unit_test(even_light_with_no_noise_stays_as_it_is),
        cmocka_unit_test(frames_smaller_than_the_halo_keep_their_light),
        cmocka_unit_test(a_blinding_light_leaves_the_black_beside_it_black),
        cmocka_unit_test(a_noisy_highlight_gets_no_black_specks),
        cmocka_unit_test(a_firefly_is_removed),
        cmocka_unit_test(a_thousand_times_more_or_less_light_changes_nothing),
        cmocka_unit_test(no_light_spreads_into_the_background),
        cmocka_unit_test(colour_follows_alpha_along_a_transparent_edge),
        cmocka_unit_test(negative_weights_give_a_finite_image),
        cmocka_unit_test(the_wildest_film_does_not_overflow_the_halves),
    };
    return device_is_present() ? cmocka_run_group_tests(tests, NULL, NULL) : TEST_SKIPPED;
}
