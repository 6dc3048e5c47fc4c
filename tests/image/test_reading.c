/* The fixtures come from other programs' writers: see fixtures/make_fixtures.py. */
#include <math.h>
#include <string.h>
#include <zlib.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "image/decoders.h"
#include "image/exr.h"
#include "image/texture_file.h"
#include "support/support.h"

#define FIXTURE(name) TESSERA_SOURCE_DIR "/tests/image/fixtures/" name
#define BYTES(literal) (literal), sizeof(literal) - 1
#define TGA_FOOTER 26 /* Bytes that no pixel needs. */

typedef struct Fixture {
    const char *path;
    bool grey, alpha;
    double loss; /* In codes of 8 bits. */
} Fixture;

static const Fixture FIXTURES[] = {
    {FIXTURE("rgba.png"), false, true, 0},
    {FIXTURE("rgb.png"), false, false, 0},
    {FIXTURE("grey.png"), true, false, 0},
    {FIXTURE("grey-alpha.png"), true, true, 0},
    {FIXTURE("grey-palette.png"), true, false, 0},
    {FIXTURE("grey-16.png"), true, false, 0},
    {FIXTURE("half-piz.exr"), false, false, 0},
    {FIXTURE("half-layers.exr"), false, true, 0},
    {FIXTURE("float-tiled.exr"), false, true, 0},
    {FIXTURE("float-window.exr"), false, false, 0},
    {FIXTURE("grey.exr"), true, false, 0},
    {FIXTURE("dwa.exr"), false, false, 8},
    {FIXTURE("b44.exr"), false, false, 8},
    {FIXTURE("b44-float.exr"), false, false, 0},
    {FIXTURE("one-layer.exr"), false, false, 0},
    {FIXTURE("passes.exr"), false, false, 0},
    {FIXTURE("parts.exr"), false, false, 0},
    {FIXTURE("aces.exr"), false, false, 0.3},
    {FIXTURE("xyz.exr"), false, false, 0.5},
    {FIXTURE("chroma.exr"), false, false, 0.3},
    {FIXTURE("rgba.webp"), false, true, 0},
    {FIXTURE("rgb.jpg"), false, false, 3},
    {FIXTURE("cmyk.jpg"), false, false, 3},
    {FIXTURE("grey.jpg"), true, false, 2},
    {FIXTURE("rgba.tif"), false, true, 0},
    {FIXTURE("grey-palette.tif"), true, false, 0},
    {FIXTURE("planes-16.tif"), false, false, 0},
    {FIXTURE("premultiplied-16.tif"), false, true, 0},
    {FIXTURE("float-tiled.tif"), false, false, 0},
    {FIXTURE("grey-half.tif"), true, false, 0},
    {FIXTURE("turned.tif"), false, false, 0},
    {FIXTURE("grey.npy"), true, false, 0},
};

static void check_pixel(const StoredImage *image, const Fixture *fixture, int x, int y) {
    const int codes[4] = {12 * x, fixture->grey ? 12 * x : 7 * y, fixture->grey ? 12 * x : 51,
                          fixture->alpha ? 255 - 5 * x : 255};
    float rgba[4];
    stored_image_pixel(image, (size_t)y * 20 + (size_t)x, rgba);
    for (int i = 0; i < 4; ++i) {
        if (!(fabs(rgba[i] - codes[i] / 255.0) <= 0x1p-12 + fixture->loss / 255)) {
            fail_msg("%s has %g at %d,%d, not %d", fixture->path, 255 * rgba[i], x, y, codes[i]);
        }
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
    if (stored_image_decode("name", bytes, size, &image, &error)) {
        fail_msg("%zu bytes that start with %.4s were accepted", size, (const char *)bytes);
    }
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
        /* The part after the picture's own is not read. */
        const size_t needed =
            strstr(FIXTURES[i].path, "parts.exr") ? bytes.size / 2 : bytes.size - 20;
        for (size_t size = 0; size < needed; size += 1 + bytes.size / 23) {
            expect_refusal(bytes.data, size, "damaged");
        }
        free(bytes.data);
    }
}

/* stb_image by itself fills these in with black. */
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

static void a_jpeg_needs_all_of_its_data_but_no_end_marker(void **state) {
    (void)state;
    Bytes bytes;
    StoredImage image;
    Error error;
    assert_succeeds(input_file_read(FIXTURE("rgb.jpg"), &bytes, &error), &error);
    assert_succeeds(stored_image_decode("", bytes.data, bytes.size - 2, &image, &error), &error);
    memcpy(bytes.data + bytes.size - 100, "\xff\xd9", 2);
    expect_refusal(bytes.data, bytes.size, "premature end");
    free(image.values);
    free(bytes.data);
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

static void what_cannot_be_read_right_is_refused(void **state) {
    (void)state;
    const char *const files[][2] = {
        {FIXTURE("rivals.exr"), "its channels are a.B, a.G, a.R, b.B"},
        {FIXTURE("red-green.exr"), "has no R, G and B"},
        {FIXTURE("vector.exr"), "a colour or a vector"},
        {FIXTURE("signed.tif"), "save it as grey or RGB"},
        {FIXTURE("bytes.npy"), "float32"},
    };
    for (size_t i = 0; i < COUNT_OF(files); ++i) {
        StoredImage image;
        Error error;
        assert_false(stored_image_read(files[i][0], &image, &error));
        assert_contains(error.message, files[i][1]);
    }
    expect_refusal(BYTES("P6 1 1 65535\nrrggbb"), "16-bit PGM or PPM");
    expect_refusal(BYTES("\xabKTX 20\xbb\r\n\x1a\n"), "is KTX2, which is not supported; save it");
    expect_refusal(BYTES("DDS |\0\0\0"), "is DDS");
    expect_refusal(BYTES("\0\0\0 ftypavif"), "is AVIF");
}

static void an_exr_layer_is_found_by_any_of_its_names(void **state) {
    (void)state;
    const struct {
        const char *path, *layer;
        int channels;
        float first; /* At 1,0, in codes. */
    } cases[] = {{FIXTURE("parts.exr"), "left", 3, 12},   {FIXTURE("parts.exr"), "right", 3, 51},
                 {FIXTURE("parts.exr"), "depth", 1, 12},  {FIXTURE("parts.exr"), "right.G", 1, 0},
                 {FIXTURE("passes.exr"), "L.Fog", 3, 51}, {FIXTURE("half-layers.exr"), "A", 1, 250},
                 {FIXTURE("passes.exr"), "Fog", 0, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        Bytes bytes;
        ExrPicture picture;
        Error error;
        assert_succeeds(input_file_read(cases[i].path, &bytes, &error), &error);
        if (exr_decode(bytes.data, bytes.size, cases[i].layer, &picture, &error)) {
            assert_near(*image_pixel(&picture.image, 1, 0), cases[i].first / 255, 0x1p-11);
        } else {
            assert_string_equal(error.field, "layer");
        }
        assert_int_equal(picture.image.channels, cases[i].channels);
        image_free(&picture.image);
        free(bytes.data);
    }
}

/* The picture is 1 2 3 over 4 5 6. */
static void hdr_has_eight_orders_and_any_line_ending(void **state) {
    (void)state;
    const char *const files[][2] = {
        {"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 3\n", "123456"},
        {"#?RGBE\r\nEXPOSURE=2\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n+Y 2 +X 3\r\n", "456123"},
        {"#?OTHER\n\n-Y 2 -X 3\n", "321654"},
        {"#?\n\n+Y 2  -X 3 \n", "654321"},
        {"#?\n\n+X 3 -Y 2\n", "142536"},
        {"#?\n\n+X 3 +Y 2\n", "415263"},
        {"#?\n\n-X 3 -Y 2\n", "362514"},
        {"#?\n\n-X 3 +Y 2\n", "635241"},
    };
    for (size_t i = 0; i < COUNT_OF(files); ++i) {
        char bytes[128];
        size_t size = (size_t)snprintf(bytes, sizeof bytes, "%s", files[i][0]);
        for (const char *digit = files[i][1]; *digit; ++digit, size += 4) {
            memcpy(bytes + size, (uint8_t[]){(uint8_t)(*digit - '0'), 0, 200, 136}, 4);
        }
        StoredImage image;
        Error error;
        assert_succeeds(stored_image_decode("", bytes, size, &image, &error), &error);
        assert_true(image.width == 3 && image.height == 2);
        for (size_t pixel = 0; pixel < 6; ++pixel) {
            assert_memory_equal((float *)image.values + 4 * pixel,
                                ((float[]){(float)pixel + 1, 0, 200, 1}), 16);
        }
        free(image.values);
    }
}

static void hdr_runs_repeat_within_their_line(void **state) {
    (void)state;
    StoredImage image;
    Error error;
    assert_succeeds(stored_image_decode("",
                                        BYTES("#?\n\n-Y 1 +X 259\n\x80\0\0\x81\1\1\1\2\1\1\1\1"),
                                        &image, &error),
                    &error);
    assert_memory_equal((float(*)[4])image.values + 258, ((float[]){1, 0, 0, 1}), 16);
    free(image.values);
    expect_refusal(BYTES("#?\n\n-Y 1 +X 2\n\x80\0\0\x81\1\1\1\2"), "does not fit");
    expect_refusal(BYTES("#?\n\n-Y 1 +X 8\n\2\2\0\x08\x89\1"), "does not fit");
    expect_refusal(BYTES("#?\n\n-Y 8192 +X 16384\n\2\2\x40\0"), "cut short");
    expect_refusal(BYTES("#?\n\n-Y 1 +Y 1\n...."), "gives no size");
    expect_refusal(BYTES("#?\nFORMAT=ascii\n\n-Y 1 +X 1\n...."), "neither RGBE nor XYZE");
}

static size_t put_chunk(uint8_t *to, const char *type, const void *bytes, size_t size) {
    const uint32_t length = __builtin_bswap32((uint32_t)size);
    memcpy(to, &length, 4);
    memcpy(to + 4, type, 4);
    memcpy(to + 8, bytes, size);
    return size + 12;
}

static void the_quick_png_decoder_agrees_with_stb_on_every_filter(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (uint8_t width = 1; width < 40; ++width) {
        enum {
            HEIGHT = 20
        };
        const size_t row_size = 1 + (size_t)width * (width % 2 ? 3 : 4);
        uint8_t rows[4096];
        for (size_t i = 0; i < HEIGHT * row_size; ++i) {
            const float range = i % row_size == 0 ? 5.0f : width % 3 ? 256.0f : 3.0f;
            rows[i] = (uint8_t)(range * random_float(&seed));
        }
        uint8_t packed[4096];
        uLongf packed_size = sizeof packed;
        assert_int_equal(compress(packed, &packed_size, rows, HEIGHT * row_size), Z_OK);
        uint8_t file[4096] = "\x89PNG\r\n\x1a\n";
        const uint8_t header[13] = {0, 0, 0, width, 0, 0, 0, HEIGHT, 8, width % 2 ? 2 : 6};
        size_t size = 8 + put_chunk(file + 8, "IHDR", header, sizeof header);
        size += put_chunk(file + size, "IDAT", packed, 5);
        size += put_chunk(file + size, "IDAT", packed + 5, packed_size - 5);
        size += put_chunk(file + size, "IEND", "", 0);
        StoredImage quick = {0};
        StoredImage usual = {0};
        Error error;
        assert_true(png_decode_plain(file, size, &quick));
        assert_succeeds(stb_decode(file, size, &usual, &error), &error);
        assert_memory_equal(quick.values, usual.values, (size_t)4 * width * HEIGHT);
        free(quick.values);
        free(usual.values);
    }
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

static void a_header_tells_the_size_of_a_texture(void **state) {
    (void)state;
    static const size_t TEXEL_BYTES[] = {
        [TEXEL_GREY8] = 1, [TEXEL_RGBA8] = 4, [TEXEL_GREY_FLOAT] = 4, [TEXEL_RGBA_FLOAT] = 16};
    for (size_t i = 0; i < COUNT_OF(FIXTURES); ++i) {
        Bytes bytes;
        TextureFile file;
        Error error;
        assert_succeeds(input_file_read(FIXTURES[i].path, &bytes, &error), &error);
        assert_succeeds(texture_file_decode("", bytes.data, bytes.size, &file, &error), &error);
        const size_t texels = (size_t)file.image.width * file.image.height;
        assert_int_equal(texture_file_measure(bytes.data, bytes.size, false),
                         texels * TEXEL_BYTES[file.image.format]);
        assert_int_equal(texture_file_measure(bytes.data, bytes.size, true), texels * 16);
        assert_int_equal(texture_file_measure(bytes.data, 3, false), 0);
        free((void *)file.image.texels);
        free(bytes.data);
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
    assert_int_equal(file.non_finite_count, 2);
    free((void *)file.image.texels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_the_same_picture),
        cmocka_unit_test(a_file_cut_short_is_refused),
        cmocka_unit_test(formats_with_no_end_marker_are_refused_when_cut_short),
        cmocka_unit_test(a_jpeg_needs_all_of_its_data_but_no_end_marker),
        cmocka_unit_test(a_bad_pfm_is_refused_with_its_cause),
        cmocka_unit_test(pfm_has_either_byte_order_and_its_bottom_row_first),
        cmocka_unit_test(what_cannot_be_read_right_is_refused),
        cmocka_unit_test(an_exr_layer_is_found_by_any_of_its_names),
        cmocka_unit_test(hdr_has_eight_orders_and_any_line_ending),
        cmocka_unit_test(hdr_runs_repeat_within_their_line),
        cmocka_unit_test(the_quick_png_decoder_agrees_with_stb_on_every_filter),
        cmocka_unit_test(a_texture_keeps_the_smallest_format_that_holds_it),
        cmocka_unit_test(a_header_tells_the_size_of_a_texture),
        cmocka_unit_test(texels_that_are_not_finite_become_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
