/* The known answers are those of NVIDIA's FLIP 1.6. */
#include "base/memory.h"
#include "image/display.h"
#include "image/flip_colour.h"
#include "image/pictures.h"
#include "support/support.h"

#define TOLERANCE 2e-4

/* Frees the images, and the map of the result. */
static Difference measure(Image image, Image reference, TesseraRange range) {
    Difference difference = picture_difference(&image, &reference, range);
    difference_free(&difference);
    image_free(&image);
    image_free(&reference);
    return difference;
}

static Rgb grey_code(int code) {
    return rgb_grey(display_decode_srgb((float)code / 255.0f));
}

static Image painted(Rgb background, Rect area, Rgb colour) {
    Image image = picture_flat(64, 64, background);
    picture_paint(&image, area, colour);
    return image;
}

static void low_range_gives_the_known_answers(void **state) {
    (void)state;
    const Rgb black = rgb_grey(0), grey = grey_code(128), white = rgb_grey(1);
    const Rect all = {0, 0, 64, 64};
    const struct {
        Rgb reference, paint;
        Rect area;
        double mean, max;
    } answers[] = {
        {grey, grey, all, 0, 0},
        {black, white, all, 0.967388, 0.967388},
        {rgb(1, 0, 0), rgb(0, 1, 0), all, 0.986665, 0.986665},
        {grey, grey_code(129), all, 0.029863, 0.029863},
        {grey, grey_code(140), all, 0.169142, 0.169142},
        {grey, white, {32, 32, 1, 1}, 0.001050, 0.378678},
        {grey, black, {32, 0, 1, 64}, 0.019435, 0.385011},
    };
    for (size_t i = 0; i < COUNT_OF(answers); ++i) {
        const Difference found =
            measure(painted(answers[i].reference, answers[i].area, answers[i].paint),
                    picture_flat(64, 64, answers[i].reference), TESSERA_RANGE_LOW);
        assert_near(found.mean_flip, answers[i].mean, TOLERANCE);
        assert_near(found.max_flip, answers[i].max, TOLERANCE);
    }
    const Difference edge =
        measure(painted(black, (Rect){33, 0, 31, 64}, white),
                painted(black, (Rect){32, 0, 32, 64}, white), TESSERA_RANGE_LOW);
    assert_near(edge.mean_flip, 0.051732, TOLERANCE);
    assert_near(edge.max_flip, 0.772917, TOLERANCE);
}

static void high_range_gives_the_known_answer(void **state) {
    (void)state;
    const Rect lamp = {0, 0, 8, 8};
    const Difference found =
        measure(painted(rgb_grey(0.55f), lamp, rgb_grey(22)),
                painted(rgb_grey(0.5f), lamp, rgb_grey(20)), TESSERA_RANGE_HIGH);
    assert_near(found.exposures.start, -3.2386, 1e-3);
    assert_near(found.exposures.stop, 2.0833, 1e-3);
    assert_int_equal(found.exposures.count, 6);
    assert_near(found.mean_flip, 0.115255, TOLERANCE);
    assert_near(found.max_flip, 0.141377, TOLERANCE);
}

/* Wherever the tiles that it is computed in happen to meet. */
static void a_flaw_scores_the_same_everywhere(void **state) {
    (void)state;
    for (int offset = -12; offset <= 12; offset += 3) {
        Image image = picture_flat(180, 110, grey_code(128));
        picture_paint(&image, (Rect){140 + offset, 72 + offset, 1, 1}, rgb_grey(1));
        const Difference found =
            measure(image, picture_flat(180, 110, grey_code(128)), TESSERA_RANGE_LOW);
        assert_near(found.mean_flip * 180 * 110, 0.001050 * 64 * 64, 0.01);
        assert_near(found.max_flip, 0.378678, TOLERANCE);
    }
}

static void a_mostly_black_reference_shows_changes_to_both_parts(void **state) {
    (void)state;
    const Rect lamp = {8, 8, 10, 10};
    const Rgb black = rgb_grey(0), bright = rgb_grey(100);
    const Difference rounding = measure(painted(rgb_grey(1e-7f), lamp, bright),
                                        painted(black, lamp, bright), TESSERA_RANGE_HIGH);
    const Difference dimmed = measure(painted(black, lamp, rgb_grey(50)),
                                      painted(black, lamp, bright), TESSERA_RANGE_HIGH);
    const Difference fogged = measure(painted(rgb_grey(0.02f), lamp, bright),
                                      painted(black, lamp, bright), TESSERA_RANGE_HIGH);
    assert_near(rounding.region_flip, 0, 0.005);
    assert_true(dimmed.region_flip > 0.1);
    assert_true(fogged.mean_flip > 0.1);
}

static void extreme_values_give_finite_errors(void **state) {
    (void)state;
    const float values[] = {0.0f, 1e-30f, 1e-6f, 1.0f, FLT_MAX, -FLT_MAX};
    for (size_t i = 0; i < COUNT_OF(values) * COUNT_OF(values); ++i) {
        const Rgb a = rgb_grey(values[i / COUNT_OF(values)]),
                  b = rgb_grey(values[i % COUNT_OF(values)]);
        Image reference = picture_flat(3, 2, a);
        picture_paint(&reference, (Rect){0, 0, 1, 1}, b);
        assert_near(measure(picture_flat(3, 2, b), reference, TESSERA_RANGE_HIGH).mean_flip, 0.5,
                    0.5);
    }
}

static void the_vector_power_agrees_with_the_library(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 10000; ++i) {
        const float base = exp2f(30.0f * random_float(&seed) - 20.0f);
        const float exponent = random_float(&seed);
        assert_near(flip_power(base, exponent) / pow((double)base, (double)exponent), 1, 2e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(low_range_gives_the_known_answers),
        cmocka_unit_test(high_range_gives_the_known_answer),
        cmocka_unit_test(a_flaw_scores_the_same_everywhere),
        cmocka_unit_test(a_mostly_black_reference_shows_changes_to_both_parts),
        cmocka_unit_test(extreme_values_give_finite_errors),
        cmocka_unit_test(the_vector_power_agrees_with_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
