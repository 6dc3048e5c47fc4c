#include "image/gate.h"
#include "image/pictures.h"
#include "support/support.h"

enum {
    WIDTH = 200,
    HEIGHT = 90
};

static const Rgb GREY = {0.216f, 0.216f, 0.216f};
static const Gate EXACT = {.exact = true};

static Image grey_picture(void) {
    return picture_flat(WIDTH, HEIGHT, GREY);
}

/* Compares with plain grey in both ranges, and frees `image`. `cause` is NULL for a pass. */
static void expect(Image image, const Gate *gate, const char *cause) {
    Image reference = grey_picture();
    for (TesseraRange range = TESSERA_RANGE_LOW; range <= TESSERA_RANGE_HIGH; ++range) {
        Difference difference = picture_difference(&image, &reference, range);
        Error error;
        const bool passed = gate_check(gate, &difference, &error);
        if (cause) {
            assert_false(passed);
            assert_int_equal(error.status, STATUS_DIFFERENT);
            assert_contains(error.message, cause);
        } else {
            assert_succeeds(passed, &error);
        }
        difference_free(&difference);
    }
    image_free(&image);
    image_free(&reference);
}

static Image with_value(int channel, float value) {
    Image image = grey_picture();
    image_pixel(&image, 9, 7)[channel] = value;
    return image;
}

static Image with_paint(Rect area, float value) {
    Image image = grey_picture();
    picture_paint(&image, area, rgb_grey(value));
    return image;
}

static void faint_noise_passes(void **state) {
    (void)state;
    Image image = grey_picture();
    uint64_t seed = 1;
    for (size_t i = 0; i < image_value_count(&image); ++i) {
        image.values[i] += i % 4 == 3 ? 0.0f : 0.02f * (random_float(&seed) - 0.5f);
    }
    expect(image, &gate_defaults, NULL);
}

static void one_seam_or_patch_fails_by_its_region(void **state) {
    (void)state;
    expect(with_paint((Rect){128, 0, 1, HEIGHT}, 0), &gate_defaults, "the region at 12");
    expect(with_paint((Rect){0, HEIGHT - 1, WIDTH, 1}, 0), &gate_defaults, ",82 has");
    expect(with_paint((Rect){37, 51, 8, 8}, 0.5f), &gate_defaults, "the region at 37,51");
}

static void an_overall_change_fails_by_its_mean(void **state) {
    (void)state;
    expect(picture_flat(WIDTH, HEIGHT, rgb_scale(GREY, 1.2f)), &gate_defaults, "the mean FLIP");
}

static void no_limit_lets_through_nan_infinity_size_or_alpha(void **state) {
    (void)state;
    const Gate loose = {.max_flip = 1, .max_region = 1};
    expect(with_value(0, NAN), &loose, "NaN or infinity in 1 pixel, the first at 9,7");
    expect(with_value(2, -INFINITY), &loose, "NaN or infinity");
    expect(with_value(3, NAN), &loose, "NaN or infinity");
    expect(with_value(3, 0.999f), &loose, "alpha differs by 0.001 at 9,7");
    expect(picture_flat(HEIGHT, WIDTH, GREY), &loose, "the size is 90x200");
}

static void equal_nans_are_no_match(void **state) {
    (void)state;
    Image image = with_value(1, NAN);
    Difference difference = picture_difference(&image, &image, TESSERA_RANGE_AUTO);
    Error error;
    assert_false(gate_check(&EXACT, &difference, &error));
    assert_int_equal(difference.reference_not_finite.count, 1);
    assert_near(*image_pixel(&difference.map, 9, 7), 1, 0);
    difference_free(&difference);
    image_free(&image);
}

static void exact_fails_on_one_bit(void **state) {
    (void)state;
    expect(grey_picture(), &EXACT, NULL);
    expect(with_value(1, nextafterf(GREY.g, 1)), &EXACT, "in 1 pixel, the first at 9,7");
}

static void exact_sees_colour_under_clear_pixels(void **state) {
    (void)state;
    uint8_t pixels[2][4] = {{10, 20, 30, 0}, {11, 20, 30, 0}};
    const StoredImage a = {1, 1, 4, STORAGE_8_BITS, pixels[0]};
    const StoredImage b = {1, 1, 4, STORAGE_8_BITS, pixels[1]};
    Difference difference;
    Error error;
    assert_succeeds(difference_measure(&a, &b, TESSERA_RANGE_AUTO, &difference, &error), &error);
    assert_succeeds(gate_check(&gate_defaults, &difference, &error), &error);
    assert_false(gate_check(&EXACT, &difference, &error));
    difference_free(&difference);
}

static void the_figures_follow_their_definitions(void **state) {
    (void)state;
    Image reference = picture_flat(4, 3, rgb_grey(0.3f));
    Image image = picture_flat(4, 3, rgb_grey(0.3f));
    image_pixel(&image, 2, 1)[1] = 0.9f;
    Difference high = picture_difference(&image, &reference, TESSERA_RANGE_HIGH);
    assert_near(high.rmse, 0.1, 1e-6);
    assert_near(high.psnr, 20, 1e-4);
    assert_near(high.relative_mse, 0.1, 1e-6);
    assert_near(high.largest.value, 0.6, 1e-6);
    assert_true(high.largest.x == 2 && high.largest.y == 1);
    Difference low = picture_difference(&image, &reference, TESSERA_RANGE_LOW);
    assert_near(low.largest.value, 0.954687 - 0.583831, 1e-5); /* The sRGB codes of 0.9 and 0.3. */
    difference_free(&high);
    difference_free(&low);
    image_free(&image);
    image_free(&reference);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faint_noise_passes),
        cmocka_unit_test(one_seam_or_patch_fails_by_its_region),
        cmocka_unit_test(an_overall_change_fails_by_its_mean),
        cmocka_unit_test(no_limit_lets_through_nan_infinity_size_or_alpha),
        cmocka_unit_test(equal_nans_are_no_match),
        cmocka_unit_test(exact_fails_on_one_bit),
        cmocka_unit_test(exact_sees_colour_under_clear_pixels),
        cmocka_unit_test(the_figures_follow_their_definitions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
