#include <stdlib.h>

#include "image/display.h"
#include "support/support.h"

/* The four codes of one pixel, red in the highest byte. */
static uint32_t encode(Rgb colour, float alpha, Display display) {
    float rgba[4] = {colour.r, colour.g, colour.b, alpha};
    Error error;
    uint8_t *codes = display_encode(&(Image){1, 1, 4, rgba}, display, &error);
    assert_non_null(codes);
    uint32_t packed = 0;
    memcpy(&packed, codes, sizeof packed);
    free(codes);
    return __builtin_bswap32(packed);
}

static void codes_are_the_nearest_on_the_srgb_curve(void **state) {
    (void)state;
    for (uint32_t code = 0; code < 255; ++code) {
        const Rgb around = rgb(display_decode_srgb(((float)code + 0.499f) / 255),
                               display_decode_srgb(((float)code + 0.501f) / 255), 0);
        assert_int_equal(encode(around, 1, (Display){0}), code << 24 | (code + 1) << 16 | 0xff);
    }
    assert_int_equal(encode(rgb(0.5f, 0.216f, 1), 1, (Display){0}), 0xbc80ffff);
}

static void exposure_is_in_stops(void **state) {
    (void)state;
    assert_int_equal(encode(rgb(0.125f, 0.054f, 0), 1, (Display){.exposure = 2}), 0xbc8000ff);
}

static void alpha_is_straight(void **state) {
    (void)state;
    assert_int_equal(encode(rgb(0.125f, 0.25f, 0), 0.25f, (Display){0}), 0xbcff0040);
    assert_int_equal(encode(rgb_grey(0), 0, (Display){0}), 0);
}

static void a_background_is_exact_and_mixes_as_light(void **state) {
    (void)state;
    for (uint32_t code = 0; code <= UINT8_MAX; ++code) {
        const Display display = {3, (ToneMap)(code % 3), true, {(uint8_t)code, 0x20, 0xff}};
        assert_int_equal(encode(rgb_grey(0), 0, display), code << 24 | 0x20ffff);
        assert_int_equal(encode(rgb_grey(0), 1e-6f, display), code << 24 | 0x20ffff);
    }
    const Display white = {.has_background = true, .background = {0xff, 0xff, 0xff}};
    assert_int_equal(encode(rgb_grey(0), 0.5f, white), 0xbcbcbcff);
    assert_int_equal(encode(rgb(50, 0, 0), 0.5f, white), 0xffbcbcff);
}

static void every_curve_takes_any_value(void **state) {
    (void)state;
    for (ToneMap curve = TONE_MAP_CLAMP; curve <= TONE_MAP_NEUTRAL; ++curve) {
        assert_int_equal(encode(rgb(NAN, -1, -INFINITY), 1, (Display){.tone_map = curve}), 0xff);
        assert_int_equal(encode(rgb_grey(INFINITY), 1, (Display){.tone_map = curve}), 0xffffffff);
    }
}

static void neutral_keeps_base_colours_and_whitens_highlights(void **state) {
    (void)state;
    const Rgb kept = tone_map_apply(TONE_MAP_NEUTRAL, rgb(0.74f, 0.34f, 0.14f));
    assert_near(kept.r, 0.7, 1e-6);
    assert_near(kept.b, 0.1, 1e-6);
    const Rgb bright = tone_map_apply(TONE_MAP_NEUTRAL, rgb(4, 0, 0));
    assert_near(bright.r, 0.983448, 1e-5);
    assert_near(bright.g, 0.306368, 1e-5);
    assert_near(tone_map_apply(TONE_MAP_NEUTRAL, rgb_grey(0.04f)).r, 0.01, 1e-6);
}

static void aces_follows_its_fit(void **state) {
    (void)state;
    assert_near(tone_map_apply(TONE_MAP_ACES, rgb_grey(1)).g, 0.9216 / 1.3688, 1e-6);
    assert_near(tone_map_aces(tone_map_aces_inverse(0.85f)), 0.85, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(codes_are_the_nearest_on_the_srgb_curve),
        cmocka_unit_test(exposure_is_in_stops),
        cmocka_unit_test(alpha_is_straight),
        cmocka_unit_test(a_background_is_exact_and_mixes_as_light),
        cmocka_unit_test(every_curve_takes_any_value),
        cmocka_unit_test(neutral_keeps_base_colours_and_whitens_highlights),
        cmocka_unit_test(aces_follows_its_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
