/* The fixtures come from other programs' writers: see fixtures/make_fixtures.py. */
#include "base/input_file.h"
#include "base/memory.h"
#include "image/stored_image.h"
#include "image/texture_file.h"
#include "support/support.h"

#define FIXTURE(name) TESSERA_SOURCE_DIR "/tests/image/fixtures/" name
#define BYTES(literal) (literal), sizeof(literal) - 1
#define TGA_FOOTER 26 /* Bytes that no pixel needs. */

typedef struct Fixture {
    const char *path;
    bool grey, alpha;
} Fixture;

static const Fixture FIXTURES[] = {
    {FIXTURE("rgba.png"), false, true},         {FIXTURE("rgb.png"), false, false},
    {FIXTURE("grey.png"), true, false},         {FIXTURE("grey-alpha.png"), true, true},
    {FIXTURE("grey-palette.png"), true, false}, {FIXTURE("grey-16.png"), true, false},
    {FIXTURE("half-piz.exr"), false, false},    {FIXTURE("half-layers.exr"), false, true},
    {FIXTURE("float-tiled.exr"), false, true},  {FIXTURE("float-window.exr"), false, false},
    {FIXTURE("grey.exr"), true, false},
};

static void check_pixel(const StoredImage *image, const Fixture *fixture, int x, int y) {
    const int codes[4] = {12 * x, fixture->grey ? 12 * x : 7 * y, fixture->grey ? 12 * x : 51,
                          fixture->alpha ? 255 - 5 * x : 255};
    float rgba[4];
    stored_image_pixel(image, (size_t)y * 20 + (size_t)x, rgba);
    for (int i = 0; i < 4; ++i) {
        assert_near(rgba[i], codes[i] / 255.0, 0x1p-12);
    }
}

static void every_encoding_gives_the_same_picture(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(FIXTURES); ++i) {
        StoredImage image;
        Error error;
        assert_succeeds(stored_image_read(FIXTURES[i].path, &image, &error), &error);
        assert_true(image.width == 20 && image.height == 37);
        for (int pixel = 0; pixel < 20 * 37; ++pixel) {
            check_pixel(&image, &FIXTURES[i], pixel % 20, pixel / 20);
        }
        free(image.values);
    }
}

static void expect_refusal(const void *bytes, size_t size, const char *cause) {
    StoredImage image;
    Error error;
    assert_false(stored_image_decode("name", bytes, size, &image, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, "name: ");
    assert_contains(error.message, cause);
}

static void a_file_cut_short_is_refused(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(FIXTURES); ++i) {
        Bytes bytes;
        Error error;
        assert_succeeds(input_file_read(FIXTURES[i].path, &bytes, &error), &error);
        for (size_t size = 0; size + 20 < bytes.size; size += 1 + bytes.size / 23) {
            expect_refusal(bytes.data, size, "damaged");
        }
        free(bytes.data);
    }
}

/* stb_image by itself fills these in with black, or never returns. */
static void formats_with_no_end_marker_are_refused_when_cut_short(void **state) {
    (void)state;
    const char *const paths[] = {FIXTURE("rgb.tga"), FIXTURE("rgb.bmp"), FIXTURE("runs.hdr")};
    for (size_t i = 0; i < COUNT_OF(paths); ++i) {
        Bytes bytes;
        StoredImage whole;
        Error error;
        assert_succeeds(input_file_read(paths[i], &bytes, &error), &error);
        assert_succeeds(stored_image_read(paths[i], &whole, &error), &error);
        for (size_t missing = TGA_FOOTER + 1; missing < bytes.size / 2; missing += 7) {
            expect_refusal(bytes.data, bytes.size - missing, "cut short");
        }
        free(whole.values);
        free(bytes.data);
    }
}

static void a_bad_pfm_is_refused_with_its_cause(void **state) {
    (void)state;
    expect_refusal(BYTES("PF\n2 2\n-1\nshort"), "cut short");
    expect_refusal(BYTES("PF\n16384 16384\n-1\n"), "cut short");
    expect_refusal(BYTES("PF\n99999999999999999999 9\n-1\n"), "past the limit");
    expect_refusal(BYTES("PF\n32768 32768\n-1\n"), "past the limit");
    expect_refusal(BYTES("PF\n-1 1\n-1\n0123456789ab"), "no pixels");
    expect_refusal(BYTES("PF\n1 1\n0\n0123456789ab"), "header");
    expect_refusal(BYTES("PF\n1 1\n-1"), "header");
}

static void pfm_has_either_byte_order_and_its_bottom_row_first(void **state) {
    (void)state;
    const Bytes files[] = {{BYTES("Pf\n1 2\n-1.0\n\0\0\0\x3f\0\0\0\x40")},
                           {BYTES("Pf\r\n1 2\r\n1.0\r\n\x3f\0\0\0\x40\0\0\0")}};
    for (size_t i = 0; i < COUNT_OF(files); ++i) {
        StoredImage image;
        Error error;
        assert_succeeds(stored_image_decode("", files[i].data, files[i].size, &image, &error),
                        &error);
        assert_memory_equal(image.values, ((float[]){2.0f, 0.5f}), 2 * sizeof(float));
        free(image.values);
    }
}

static void dwa_compression_is_refused_with_a_remedy(void **state) {
    (void)state;
    StoredImage image;
    Error error;
    assert_false(stored_image_read(FIXTURE("dwa.exr"), &image, &error));
    assert_contains(error.message, "DWA compression cannot be read; save it");
}

static void a_texture_keeps_the_smallest_format_that_holds_it(void **state) {
    (void)state;
    const struct {
        const char *path;
        TexelFormat format;
        bool is_linear, has_alpha;
    } files[] = {
        {FIXTURE("grey.png"), TEXEL_GREY8, false, false},
        {FIXTURE("grey-keyed.png"), TEXEL_RGBA8, false, true},
        {FIXTURE("rgb.png"), TEXEL_RGBA8, false, false},
        {FIXTURE("grey-16.png"), TEXEL_GREY_FLOAT, false, false},
        {FIXTURE("half-piz.exr"), TEXEL_RGBA_FLOAT, true, false},
        {FIXTURE("float-tiled.exr"), TEXEL_RGBA_FLOAT, true, true},
    };
    for (size_t i = 0; i < COUNT_OF(files); ++i) {
        TextureFile file;
        Error error;
        assert_succeeds(texture_file_read(files[i].path, &file, &error), &error);
        assert_int_equal(file.image.format, files[i].format);
        assert_true(file.is_linear == files[i].is_linear && file.has_alpha == files[i].has_alpha);

        assert_succeeds(texture_file_linearize(&file, &error), &error);
        const float(*texels)[4] = (void *)file.image.texels;
        assert_near(texels[10][0], files[i].is_linear ? 120 / 255.0 : 0.187821, 2e-4);
        free((void *)file.image.texels);
    }
}

static void texels_that_are_not_finite_become_zero(void **state) {
    (void)state;
    TextureFile file;
    Error error;
    assert_succeeds(
        texture_file_decode("", BYTES("Pf\n2 1\n1\n\x7f\x80\0\0\x7f\xc0\0\0"), &file, &error),
        &error);
    assert_memory_equal(file.image.texels, ((float[]){0, 0}), 2 * sizeof(float));
    free((void *)file.image.texels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_the_same_picture),
        cmocka_unit_test(a_file_cut_short_is_refused),
        cmocka_unit_test(formats_with_no_end_marker_are_refused_when_cut_short),
        cmocka_unit_test(a_bad_pfm_is_refused_with_its_cause),
        cmocka_unit_test(pfm_has_either_byte_order_and_its_bottom_row_first),
        cmocka_unit_test(dwa_compression_is_refused_with_a_remedy),
        cmocka_unit_test(a_texture_keeps_the_smallest_format_that_holds_it),
        cmocka_unit_test(texels_that_are_not_finite_become_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
