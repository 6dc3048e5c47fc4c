#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zlib.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "image/deflate_runs.h"
#include "image/exr.h"
#include "image/pictures.h"
#include "support/support.h"

static Bytes write_bytes(const char *name, const Image *image, const ImageExtras *extras) {
    const char *path = scratch_path(name);
    Bytes bytes;
    Error error;
    assert_succeeds(image_file_write(path, image, extras, &error), &error);
    assert_succeeds(input_file_read(path, &bytes, &error), &error);
    return bytes;
}

static StoredImage round_trip(const char *name, const Image *image, ImageExtras extras) {
    const Bytes bytes = write_bytes(name, image, &extras);
    StoredImage stored;
    Error error;
    assert_succeeds(stored_image_decode(name, bytes.data, bytes.size, &stored, &error), &error);
    assert_true(stored.width == image->width && stored.height == image->height);
    free(bytes.data);
    return stored;
}

static void float_formats_keep_every_bit(void **state) {
    (void)state;
    const struct {
        const char *name;
        int width, height, channels;
    } files[] = {{"a.pfm", 7, 5, 3},  {"a.exr", 1, 1, 3},     {"a.exr", 33, 17, 3},
                 {"a.EXR", 5, 49, 4}, {"depth.pfm", 7, 5, 1}, {"depth.npy", 7, 5, 1},
                 {"a.npy", 7, 5, 4},  {"depth.exr", 7, 5, 1}, {"batches.exr", 9, 2100, 3}};
    for (size_t i = 0; i < COUNT_OF(files); ++i) {
        Image image = picture_random(files[i].width, files[i].height, files[i].channels, i);
        const StoredImage stored = round_trip(
            files[i].name, &image,
            (ImageExtras){.kind = image.channels == 1 ? IMAGE_KIND_DEPTH : IMAGE_KIND_COLOUR});
        assert_int_equal(stored.channels, image.channels);
        assert_memory_equal(stored.values, image.values, image_value_count(&image) * sizeof(float));
        free(stored.values);
        image_free(&image);
    }
}

static void png_keeps_every_code(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {31, 9}, {256, 257}, {IMAGE_MAX_SIDE, 5}};
    for (size_t i = 0; i < COUNT_OF(sizes); ++i) {
        Image image = picture_random(sizes[i][0], sizes[i][1], 4, 1);
        Error error;
        uint8_t *codes = display_encode(&image, (Display){0}, &error);
        const StoredImage stored = round_trip("a.png", &image, (ImageExtras){0});
        assert_memory_equal(stored.values, codes, image_value_count(&image));
        free(codes);
        free(stored.values);
        image_free(&image);
    }
}

static uint32_t big_endian(const char *bytes) {
    uint32_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return __builtin_bswap32(value);
}

/* With zlib, which checks the sums that a lenient reader skips. */
static void png_strips_join_into_one_sound_stream(void **state) {
    (void)state;
    Image image = picture_random(300, 500, 3, 1);
    const Bytes alone = write_bytes("a.png", &image, NULL);
    Error error;
    workers_enter(workers_create(3, &error));
    const Bytes file = write_bytes("a.png", &image, NULL);
    workers_destroy(workers_enter(NULL));
    assert_int_equal(file.size, alone.size);
    assert_memory_equal(file.data, alone.data, file.size);
    assert_memory_equal(file.data + 37, "sRGB", 4);

    size_t stream_size = 0;
    for (const char *chunk = file.data + 8; chunk < file.data + file.size;) {
        const uint32_t size = big_endian(chunk);
        assert_int_equal(crc32(0, (const Bytef *)chunk + 4, size + 4),
                         big_endian(chunk + 8 + size));
        if (memcmp(chunk + 4, "IDAT", 4) == 0) {
            memcpy(alone.data + stream_size, chunk + 8, size);
            stream_size += size;
        }
        chunk += size + 12;
    }
    uLongf size = image_value_count(&image) * sizeof(float);
    assert_int_equal(uncompress((Bytef *)image.values, &size, (Bytef *)alone.data, stream_size),
                     Z_OK);
    assert_int_equal(size, 500 * (1 + 300 * 3));
    free(file.data);
    free(alone.data);
    image_free(&image);
}

/* Runs of every length, among bytes from even to so skewed that their codes must be limited. */
static void zlib_inflates_whatever_is_deflated(void **state) {
    (void)state;
    static uint8_t bytes[1 << 17], inflated[sizeof bytes];
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 300; ++trial) {
        const size_t size = trial < 270 ? trial + 1 : sizeof bytes - trial;
        for (size_t i = 0; i < size;) {
            const float u = random_float(&seed);
            const float byte = trial % 3 == 0 ? 256 * u : trial % 3 == 1 ? -log2f(u + 1e-9f) : 0;
            const bool is_run = trial % 2 && random_float(&seed) < 0.01f;
            const size_t count = is_run ? (size_t)(600 * random_float(&seed)) : 1;
            memset(bytes + i, (int)byte, MIN(count, size - i));
            i += count;
        }
        int packed_size = 0;
        uint8_t *packed = deflate_runs(bytes, size, &packed_size);
        uLongf inflated_size = sizeof inflated;
        assert_int_equal(uncompress(inflated, &inflated_size, packed, (uLong)packed_size), Z_OK);
        assert_int_equal(inflated_size, size);
        assert_memory_equal(inflated, bytes, size);
        assert_true((size_t)packed_size < 200 + (trial % 3 ? size / 3 : size + size / 100));
        free(packed);
    }
}

static void expect_png(ImageKind kind, Image image, const void *expected, size_t size) {
    const ImageExtras extras = {kind, .display = {.exposure = 4, .tone_map = TONE_MAP_ACES}};
    const StoredImage stored = round_trip("layer.png", &image, extras);
    assert_memory_equal(stored.values, expected, size);
    free(stored.values);
}

static void png_layers_ignore_the_display(void **state) {
    (void)state;
    expect_png(IMAGE_KIND_DEPTH, (Image){2, 2, 1, (float[]){0, 1e-5f, 1.2346f, 65.535f}},
               (uint16_t[]){0, 1, 1235, 65535}, 8);
    expect_png(IMAGE_KIND_ID, (Image){3, 1, 1, (float[]){0, 258, 65535}},
               (uint16_t[]){0, 258, 65535}, 6);
    expect_png(IMAGE_KIND_NORMAL, (Image){1, 1, 3, (float[]){-1, 0, 0.6f}},
               (uint8_t[]){0, 128, 204}, 3);
    expect_png(IMAGE_KIND_ALBEDO, (Image){1, 1, 3, (float[]){0, 0.5f, 1}}, (uint8_t[]){0, 188, 255},
               3);
}

static void what_a_format_cannot_hold_is_refused(void **state) {
    (void)state;
    const struct {
        const char *name, *message;
        ImageKind kind;
        float value;
    } cases[] = {{"far.png", "a depth of 66 does not fit", IMAGE_KIND_DEPTH, 66},
                 {"behind.png", "a depth of -1", IMAGE_KIND_DEPTH, -1},
                 {"nan.png", "does not fit", IMAGE_KIND_DEPTH, NAN},
                 {"many.png", "an id of 65536", IMAGE_KIND_ID, 65536},
                 {"id.jpg", "JPEG would change", IMAGE_KIND_ID, 1},
                 {"thin.exr", "cannot have 1 channels", IMAGE_KIND_NORMAL, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        const char *path = scratch_path(cases[i].name);
        const Image image = {1, 1, 1, (float[]){cases[i].value}};
        Error error;
        assert_false(image_file_write(path, &image, &(ImageExtras){.kind = cases[i].kind}, &error));
        assert_int_equal(error.status, STATUS_BAD_INPUT);
        assert_contains(error.message, cases[i].message);
        assert_int_not_equal(access(path, F_OK), 0);
    }
}

static void jpeg_shows_the_background_or_white(void **state) {
    (void)state;
    const Image clear = {1, 1, 4, (float[4]){0}};
    const StoredImage white = round_trip("a.JPG", &clear, (ImageExtras){0});
    const StoredImage grey =
        round_trip("a.jpeg", &clear,
                   (ImageExtras){.display = {.has_background = true, .background = {70, 70, 70}}});
    assert_memory_equal(white.values, ((uint8_t[]){255, 255, 255}), 3);
    assert_memory_equal(grey.values, ((uint8_t[]){70, 70, 70}), 3);
    free(white.values);
    free(grey.values);

    Image image = picture_random(64, 64, 3, 1);
    const Bytes usual = write_bytes("a.jpg", &image, NULL);
    const Bytes coarse = write_bytes("a.jpg", &image, &(ImageExtras){.quality = 20});
    assert_true(2 * coarse.size < usual.size);
    free(usual.data);
    free(coarse.data);
    image_free(&image);
}

static void npy_gives_the_shape_and_then_the_floats(void **state) {
    (void)state;
    for (int channels = 1; channels <= 4; channels += 3) {
        Image image = picture_random(5, 2, channels, 1);
        const ImageExtras extras = {.kind = channels == 1 ? IMAGE_KIND_ID : IMAGE_KIND_COLOUR};
        const Bytes file = write_bytes("a.npy", &image, &extras);
        const size_t size = image_value_count(&image) * sizeof(float);
        assert_int_equal(file.size, 128 + size);
        assert_memory_equal(file.data, "\x93NUMPY\1\0\x76\0", 10);
        assert_contains(file.data + 10, channels == 1 ? "'shape': (2, 5)" : "'shape': (2, 5, 4)");
        assert_memory_equal(file.data + 128, image.values, size);
        free(file.data);
        image_free(&image);
    }
}

static void expect_window(Bytes file, const char *name, const int32_t expected[4]) {
    const char *attribute = memmem(file.data, file.size, name, strlen(name));
    assert_non_null(attribute);
    assert_memory_equal(attribute + strlen(name) + 1 + sizeof "box2i" + 4, expected, 16);
}

static void an_exr_crop_keeps_its_place(void **state) {
    (void)state;
    Image image = picture_random(9, 40, 3, 1);
    const ImageExtras extras = {.crop = {3, 21, 100, 80}};
    const Bytes file = write_bytes("crop.exr", &image, &extras);
    expect_window(file, "dataWindow", (int32_t[]){3, 21, 11, 60});
    expect_window(file, "displayWindow", (int32_t[]){0, 0, 99, 79});
    const StoredImage stored = round_trip("crop.exr", &image, extras);
    assert_memory_equal(stored.values, image.values, image_value_count(&image) * sizeof(float));
    free(stored.values);
    free(file.data);
    image_free(&image);
}

static void exr_keeps_layers_and_a_note(void **state) {
    (void)state;
    Image images[] = {picture_random(9, 20, 4, 1), picture_random(9, 20, 3, 2),
                      picture_random(9, 20, 1, 3)};
    const ImageLayer layers[] = {{"raw", "RGB", &images[1]}, {"depth", "Y", &images[2]}};
    const ImageExtras extras = {.layers = layers, .layer_count = 2, .note = "a note"};
    const char *path = scratch_path("layers.exr");
    Bytes bytes;
    Error error;
    assert_succeeds(image_file_write(path, &images[0], &extras, &error), &error);
    assert_succeeds(input_file_read(path, &bytes, &error), &error);
    for (size_t i = 0; i < COUNT_OF(images); ++i) {
        ExrPicture read;
        assert_succeeds(
            exr_decode(bytes.data, bytes.size, i ? layers[i - 1].name : NULL, &read, &error),
            &error);
        assert_memory_equal(read.image.values, images[i].values,
                            image_value_count(&images[i]) * sizeof(float));
        image_free(&read.image);
        image_free(&images[i]);
    }
    char *note = exr_decode_note(bytes.data, bytes.size, &error);
    assert_string_equal(note, "a note");
    free(note);
    free(bytes.data);
}

static bool write_within(rlim_t size, const char *path, const Image *image, Error *error) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, usual.rlim_max}), 0);
    const bool written = image_file_write(path, image, NULL, error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return written;
}

static void a_full_disk_leaves_the_earlier_file(void **state) {
    (void)state;
    const char *const names[] = {"full.png", "full.exr", "full.pfm", "full.jpg", "full.npy"};
    Image image = picture_random(64, 64, 3, 1);
    (void)signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(names); ++i) {
        const char *path = scratch_write_text(names[i], "earlier");
        Bytes bytes;
        Error error;
        assert_false(write_within(5000, path, &image, &error));
        assert_int_equal(error.status, STATUS_SYSTEM);
        assert_contains(error.message, "cannot be written: File too large");
        assert_succeeds(input_file_read(path, &bytes, &error), &error);
        assert_string_equal(bytes.data, "earlier");
        free(bytes.data);
    }
    image_free(&image);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_formats_keep_every_bit),
        cmocka_unit_test(png_keeps_every_code),
        cmocka_unit_test(png_strips_join_into_one_sound_stream),
        cmocka_unit_test(zlib_inflates_whatever_is_deflated),
        cmocka_unit_test(png_layers_ignore_the_display),
        cmocka_unit_test(what_a_format_cannot_hold_is_refused),
        cmocka_unit_test(jpeg_shows_the_background_or_white),
        cmocka_unit_test(npy_gives_the_shape_and_then_the_floats),
        cmocka_unit_test(an_exr_crop_keeps_its_place),
        cmocka_unit_test(exr_keeps_layers_and_a_note),
        cmocka_unit_test(a_full_disk_leaves_the_earlier_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
