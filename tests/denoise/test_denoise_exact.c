/* The filter computes what it is defined to, however the frame is cut up. */
#include "answers.h"
#include "base/memory.h"
#include "device.h"
#include "pictures.h"
#include "support/support.h"

#define TILING_TOLERANCE 2e-3

static void assert_alike(Rgb value, Rgb expected, double tolerance) {
    assert_near(value.r, expected.r, tolerance * (expected.r + 0.01));
    assert_near(value.g, expected.g, tolerance * (expected.g + 0.01));
    assert_near(value.b, expected.b, tolerance * (expected.b + 0.01));
}

static void transforms_agree_with_direct_convolution(void **state) {
    (void)state;
    enum {
        SIZE = DENOISE_WINDOW_SMALL,
        RADIUS = 3
    };
    static alignas(8) float plane[SIZE][SIZE][2], result[SIZE][SIZE][2], kernel[SIZE][SIZE][2];
    uint64_t random = 1;
    for (int i = 0; i < 2 * SIZE * SIZE; i++) {
        const int y = i / 2 / SIZE, x = i / 2 % SIZE;
        const bool near = (x + RADIUS) % SIZE <= 2 * RADIUS && (y + RADIUS) % SIZE <= 2 * RADIUS;
        result[y][x][i % 2] = plane[y][x][i % 2] = random_float(&random);
        kernel[y][x][i % 2] = near ? random_float(&random) - 0.5f : 0.0f;
    }
    Error error;
    assert_succeeds(device_convolve((float *)result, (const float *)kernel, SIZE, &error), &error);
    for (int i = 0; i < SIZE * SIZE; i++) {
        const int y = i / SIZE, x = i % SIZE;
        double real = 0, imaginary = 0;
        for (int dy = -RADIUS; dy <= RADIUS; dy++) {
            for (int dx = -RADIUS; dx <= RADIUS; dx++) {
                const float *tap = kernel[(dy + SIZE) % SIZE][(dx + SIZE) % SIZE];
                const float *value = plane[(y - dy + SIZE) % SIZE][(x - dx + SIZE) % SIZE];
                real += tap[0] * value[0] - tap[1] * value[1];
                imaginary += tap[0] * value[1] + tap[1] * value[0];
            }
        }
        assert_near(result[y][x][0] / (SIZE * SIZE), real, 1e-5);
        assert_near(result[y][x][1] / (SIZE * SIZE), imaginary, 1e-5);
    }
}

/* As `example_planes` in tools/denoiser/export.py. */
static void set_example_pixel(Picture *picture, int x, int y) {
    const bool side = 2 * x + y > 60;
    float albedo[3], halves[2][3];
    for (int c = 0; c < 3; c++) {
        albedo[c] = 0.25f * (float)(1 + (x / 9 + y / 7 + c) % 3);
        const float light =
            albedo[c] * (side ? 1 : 0.125f) + (x / 3 == 10 && y / 3 == 4 ? 500.0f : 0.0f);
        for (int half = 0; half < 2; half++) {
            const int draw = (x * x * 7 + y * y * 13 + x * y * (3 + 2 * half) + c) % 17;
            halves[half][c] = light * (float)draw / 8;
        }
    }
    const TruePixel pixel = {.direct = rgb_grey(y == 30 ? 2 : 0),
                             .albedo = rgb(albedo[0], albedo[1], albedo[2]),
                             .normal = side ? vec3(1, 0, 0) : vec3(0, 0, 1),
                             .depth = 1 + (float)x / 64};
    picture_set(picture, x, y, &pixel,
                (Rgb[]){rgb(halves[0][0], halves[0][1], halves[0][2]),
                        rgb(halves[1][0], halves[1][1], halves[1][2])});
}

static void filter_agrees_with_its_python_definition(void **state) {
    (void)state;
    for (size_t example = 0; example < COUNT_OF(example_spp); example++) {
        Picture picture = picture_create(EXAMPLE_WIDTH, EXAMPLE_HEIGHT, example_spp[example]);
        for (int i = 0; i < EXAMPLE_WIDTH * EXAMPLE_HEIGHT; i++) {
            set_example_pixel(&picture, i % EXAMPLE_WIDTH, i / EXAMPLE_WIDTH);
        }
        picture_filter(&picture, DENOISE_WINDOW_SMALL);
        for (size_t i = 0; i < COUNT_OF(example_answers[0]) / 4; i++) {
            const float *answer = &example_answers[example][4 * i];
            assert_alike(picture.job.output[i * EXAMPLE_STEP], rgb(answer[0], answer[1], answer[2]),
                         2e-3);
            assert_near(picture.job.errors[i * EXAMPLE_STEP], answer[3], 0.02 * answer[3]);
        }
        picture_free(&picture);
    }
}

static void assert_same_area(const Picture *part, const Picture *whole) {
    const Rect area = part->job.area;
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            assert_alike(picture_filtered(part, x, y), picture_filtered(whole, x, y),
                         TILING_TOLERANCE);
        }
    }
}

static void windows_leave_no_seams(void **state) {
    (void)state;
    Picture whole = picture_render(subject_walls, 100, 70, 4, 1.5f);
    Picture tiled = picture_render(subject_walls, 100, 70, 4, 1.5f);
    assert_int_equal(denoise_part_count(&whole.job, DENOISE_WINDOW_MEDIUM), 1);
    assert_int_equal(denoise_part_count(&tiled.job, DENOISE_WINDOW_SMALL), 4);
    picture_filter(&whole, DENOISE_WINDOW_MEDIUM);
    picture_filter(&tiled, DENOISE_WINDOW_SMALL);
    assert_same_area(&tiled, &whole);
    picture_free(&whole);
    picture_free(&tiled);
}

/* The film is exactly as large as the reach, so a sanitizer sees any read beyond it. */
static void a_crop_needs_only_its_reach(void **state) {
    (void)state;
    Picture whole = picture_render(subject_walls, 110, 60, 16, 1.5f);
    const Rect area = {41, 3, 23, 17};
    const Rect reach = denoise_reach(area, 110, 60);
    Picture crop = picture_create(reach.width, reach.height, 16);
    for (int i = 0; i < reach.width * reach.height; i++) {
        const int from = (reach.y + i / reach.width) * 110 + reach.x + i % reach.width;
        crop.job.film.light[i] = whole.job.film.light[from];
        crop.job.film.guides[i] = whole.job.film.guides[from];
    }
    crop.job.film.area = reach;
    crop.job.frame_width = 110;
    crop.job.frame_height = 60;
    crop.job.area = area;
    crop.job.output_stride = area.width;
    picture_filter(&whole, DENOISE_WINDOW_SMALL);
    picture_filter(&crop, DENOISE_WINDOW_SMALL);
    assert_same_area(&crop, &whole);
    picture_free(&whole);
    picture_free(&crop);
}

static void the_cheapest_window_is_chosen(void **state) {
    (void)state;
    assert_int_equal(denoise_window_size(16, 16), DENOISE_WINDOW_SMALL);
    assert_int_equal(denoise_window_size(DENOISE_CORE_MEDIUM, 100), DENOISE_WINDOW_MEDIUM);
    assert_int_equal(denoise_window_size(DENOISE_CORE_LARGE, 400), DENOISE_WINDOW_LARGE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transforms_agree_with_direct_convolution),
        cmocka_unit_test(filter_agrees_with_its_python_definition),
        cmocka_unit_test(windows_leave_no_seams),
        cmocka_unit_test(a_crop_needs_only_its_reach),
        cmocka_unit_test(the_cheapest_window_is_chosen),
    };
    return device_is_present() ? cmocka_run_group_tests(tests, NULL, NULL) : TEST_SKIPPED;
}
