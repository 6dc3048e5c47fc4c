#include <signal.h>
#include <sys/resource.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "image/exr.h"
#include "image/pictures.h"
#include "support/support.h"

static StoredImage round_trip(const char *name, const Image *image) {
    const char *path = scratch_path(name);
    StoredImage stored;
    Error error;
    assert_succeeds(image_file_write(path, image, NULL, &error), &error);
    assert_succeeds(stored_image_read(path, &stored, &error), &error);
    assert_true(stored.width == image->width && stored.height == image->height);
    return stored;
}

static void float_formats_keep_every_bit(void **state) {
    (void)state;
    const struct {
        const char *name;
        int width, height, channels;
    } files[] = {{"a.pfm", 7, 5, 3},
                 {"a.exr", 1, 1, 3},
                 {"a.exr", 33, 17, 3},
                 {"a.EXR", 5, 49, 4},
                 {"threads.exr", 330, 210, 3}};
    for (size_t i = 0; i < COUNT_OF(files); ++i) {
        Image image = picture_random(files[i].width, files[i].height, files[i].channels, i);
        const StoredImage stored = round_trip(files[i].name, &image);
        assert_int_equal(stored.channels, image.channels);
        assert_memory_equal(stored.values, image.values, image_value_count(&image) * sizeof(float));
        free(stored.values);
        image_free(&image);
    }
}

static void png_keeps_every_code(void **state) {
    (void)state;
    Image image = picture_random(31, 9, 4, 1);
    Error error;
    uint8_t *codes = display_encode(&image, (Display){0}, &error);
    const StoredImage stored = round_trip("a.png", &image);
    assert_memory_equal(stored.values, codes, image_value_count(&image));
    free(codes);
    free(stored.values);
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
        Image read;
        assert_succeeds(
            exr_decode(bytes.data, bytes.size, i ? layers[i - 1].name : NULL, &read, &error),
            &error);
        assert_memory_equal(read.values, images[i].values,
                            image_value_count(&images[i]) * sizeof(float));
        image_free(&read);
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
    const char *const names[] = {"full.png", "full.exr", "full.pfm"};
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
        cmocka_unit_test(exr_keeps_layers_and_a_note),
        cmocka_unit_test(a_full_disk_leaves_the_earlier_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
