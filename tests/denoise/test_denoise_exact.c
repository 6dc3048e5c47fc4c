/* The filter computes what it is defined to, however the frame is cut up. */
#include "answers.h"
#include "base/memory.h"
#include "device.h"
#include "kernel/filter/steps.h"
#include "pictures.h"
#include "support/support.h"

#define TILING_TOLERANCE 2e-4

/* Sums in another order round to other halves here and there, and the later layers magnify that. */
#define MEAN_HALF_GAP 1e-3

static void assert_alike(Rgb value, Rgb expected, double tolerance) {
    assert_near(value.r, expected.r, tolerance * (expected.r + 0.01));
    assert_near(value.g, expected.g, tolerance * (expected.g + 0.01));
    assert_near(value.b, expected.b, tolerance * (expected.b + 0.01));
}

static void halves_round_to_the_nearest_and_ties_to_even(void **state) {
    (void)state;
    assert_true(half_widen(0x3c00) == 1 && half_widen(0xc500) == -5 && half_widen(1) == 0x1p-24f);
    for (HalfBits bits = 0; bits < 0x7bff; bits++) {
        const float low = half_widen(bits), tie = (low + half_widen(bits + 1)) / 2;
        assert_int_equal(half_narrow(-low), bits | 0x8000);
        assert_int_equal(half_narrow(nextafterf(tie, 0)), bits);
        assert_int_equal(half_narrow(tie), bits + bits % 2);
        assert_int_equal(half_narrow(nextafterf(tie, INFINITY)), bits + 1);
    }
}

static void the_steps_use_all_the_weights_and_read_as_far_as_the_halo(void **state) {
    (void)state;
    const DenoiseJob job = {.film.area = {0, 0, 1, 1}, .area = {0, 0, 1, 1}};
    void *work = test_malloc(denoise_work_bytes(1));
    const DenoiseWindow window = denoise_window(&job, &denoise_weights, work, 1);
    DenoiseStep steps[DENOISE_STEPS];
    assert_int_equal(denoise_list_steps(&window, steps), DENOISE_HALO);
    const DenoiseLayer last = steps[DENOISE_STEPS - 1].layer;
    assert_int_equal(last.first_block + last.inputs * last.outputs, DENOISE_WEIGHT_BLOCKS);
    assert_int_equal(last.first_bias + last.outputs, DENOISE_BIAS_SLABS);
    test_free(work);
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
        picture_filter(&picture);
        const size_t count = COUNT_OF(example_answers[0]) / 4;
        double gaps = 0;
        for (size_t i = 0; i < count; i++) {
            const float *answer = &example_answers[example][4 * i];
            const Rgb value = picture.job.output[i * EXAMPLE_STEP];
            assert_alike(value, rgb(answer[0], answer[1], answer[2]), device_worst_gap);
            assert_near(picture.job.errors[i * EXAMPLE_STEP], answer[3], 0.02 * answer[3]);
            gaps += fabsf(value.g - answer[1]) / (answer[1] + 0.01);
        }
        assert_near(gaps / (double)count, 0, MEAN_HALF_GAP);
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

/* The crop's film is exactly as large as its halo, so a sanitizer sees any read beyond that. */
static void assert_crop_is_part_of(const Picture *whole, Rect area) {
    const Rect frame = whole->job.film.area;
    const Rect reach = rect_intersect(rect_grow(area, DENOISE_HALO), frame);
    Picture crop = picture_create(reach.width, reach.height, whole->job.spp);
    for (int i = 0; i < reach.width * reach.height; i++) {
        const size_t from = rect_index(frame, reach.x + i % reach.width, reach.y + i / reach.width);
        crop.job.film.light[i] = whole->job.film.light[from];
        crop.job.film.guides[i] = whole->job.film.guides[from];
    }
    crop.job.film.area = reach;
    crop.job.area = area;
    picture_filter(&crop);
    assert_same_area(&crop, whole);
    picture_free(&crop);
}

/* Odd places, so that patches cut through the pixels of every level. */
static void a_patch_needs_only_its_halo_and_leaves_no_seam(void **state) {
    (void)state;
    Picture wide = picture_render(subject_walls, 2 * DENOISE_HALO + 41, 21, 4, 1.5f);
    picture_filter(&wide);
    assert_crop_is_part_of(&wide, (Rect){DENOISE_HALO + 7, 3, 23, 17});
    assert_crop_is_part_of(&wide, (Rect){0, 0, 1, 1});
    picture_free(&wide);
    Picture tall = picture_render(subject_walls, 19, 2 * DENOISE_HALO + 30, 16, 1.5f);
    picture_filter(&tall);
    assert_crop_is_part_of(&tall, (Rect){5, DENOISE_HALO + 13, 14, 10});
    picture_free(&tall);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_round_to_the_nearest_and_ties_to_even),
        cmocka_unit_test(the_steps_use_all_the_weights_and_read_as_far_as_the_halo),
        cmocka_unit_test(filter_agrees_with_its_python_definition),
        cmocka_unit_test(a_patch_needs_only_its_halo_and_leaves_no_seam),
    };
    return device_is_present() ? cmocka_run_group_tests(tests, NULL, NULL) : TEST_SKIPPED;
}
