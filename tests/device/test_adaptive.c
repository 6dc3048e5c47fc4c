/* Adaptive sampling: where its samples go, what they give, and that the schedule never shows. */
#include <math.h>

#include "base/memory.h"
#include "film/sample_plan.h"
#include "frames.h"

enum {
    WIDTH = 72,
    HEIGHT = 40,
    LAST_X = WIDTH - 1,
};

static TesseraContext *context;

/* A soft-lit ball at the left, and empty sky at the right. */
static TesseraView *view;
static const char scene[] =
    "LookAt 1.7 0 -5  1.7 0 0  0 1 0 Camera \"perspective\" \"float fov\" 30\n"
    "Integrator \"path\" \"integer maxdepth\" 2\nWorldBegin\n"
    "LightSource \"infinite\" \"rgb L\" [0.1 0.1 0.1]\n"
    "AttributeBegin AreaLightSource \"diffuse\" \"rgb L\" [6 6 6] Translate -1 3 -3\n"
    "Shape \"sphere\" \"float radius\" 1.5 AttributeEnd\n"
    "Material \"conductor\" \"float roughness\" 0.3 Shape \"sphere\"\n"
    "Translate 0 0.9 -1.2 Material \"diffuse\" Shape \"sphere\" \"float radius\" 0.4\n";

static TesseraFrameDesc adaptive(uint32_t spp, bool denoise) {
    return (TesseraFrameDesc){.spp = spp,
                              .adaptive = true,
                              .no_denoise = !denoise,
                              .layers = TESSERA_LAYER_BIT(TESSERA_LAYER_SAMPLES) |
                                        TESSERA_LAYER_BIT(TESSERA_LAYER_RAW)};
}

static double mean_of(Image image) {
    double sum = 0;
    for (size_t i = 0; i < image_value_count(&image); i++) {
        sum += image.values[i];
    }
    return sum / (double)image_value_count(&image);
}

static double error_of(Image image, Image truth) {
    double sum = 0;
    for (size_t i = 0; i < image_value_count(&image); i++) {
        sum += pow(image.values[i] - truth.values[i], 2) / (pow(truth.values[i], 2) + 0.01);
    }
    return sqrt(sum / (double)image_value_count(&image));
}

/* Each pixel's error is x + 100 y, so a cell's mean is that of the middle of its known pixels. */
static void a_cell_has_the_mean_error_of_its_pixels_or_of_the_nearest_cell(void **state) {
    (void)state;
    const Rect film = {3, 6, 50, 41}, crop = {14, 9, 27, 30};
    static float values[27 * 30];
    for (int y = 0; y < crop.height; y++) {
        for (int x = 0; x < crop.width; x++) {
            values[y * crop.width + x] = (float)(crop.x + x + 100 * (crop.y + y));
        }
    }
    CellErrors errors;
    Error error;
    assert_succeeds(cell_errors_create(film, &(ErrorMap){values, crop, false}, &errors, &error),
                    &error);
    assert_near(errors.mean, 27 + 100 * 23.5, 1e-3);
    assert_near(errors.means[film_cell_index(film, 21, 17)], 21.5 + 100 * 17.5, 1e-3);
    assert_near(errors.means[film_cell_index(film, 14, 9)], 14.5 + 100 * 10, 1e-3);
    assert_near(errors.means[film_cell_index(film, 3, 6)], 14.5 + 100 * 10, 1e-3);
    assert_near(errors.means[film_cell_index(film, 52, 17)], 40 + 100 * 17.5, 1e-3);
    assert_near(errors.means[film_cell_index(film, 21, 46)], 21.5 + 100 * 37, 1e-3);
    free(errors.means);
}

/* Errors of 1 / n and 16 / n are least in total when the second gets four times the samples. */
static void a_plan_gives_samples_by_the_root_of_the_error(void **state) {
    (void)state;
    enum {
        SIDE = 64 * FILM_CELL_SIDE
    };
    static float values[SIDE];
    for (int x = 0; x < SIDE; x++) {
        values[x] = x < SIDE / 2 ? 1.0f : 16.0f;
    }
    SamplePlan plan;
    CellErrors errors;
    Error error;
    assert_succeeds(sample_plan_create((Rect){0, 0, SIDE, 1}, &plan, &error), &error);
    assert_succeeds(
        cell_errors_create(plan.area, &(ErrorMap){values, plan.area, false}, &errors, &error),
        &error);
    assert_near(errors.mean, 8.5, 1e-6);
    assert_succeeds(sample_plan_advance(&plan, &errors, &error), &error);
    FilmCell cells[SIDE / FILM_CELL_SIDE];
    sample_plan_fill_cells(&plan, 8, 56, 64, cells);
    const FilmCell last = cells[COUNT_OF(cells) - 1];
    assert_near((double)last.spp / cells[0].spp, 4, 0.2);
    for (uint32_t mean = 8; mean <= 64; mean++) {
        assert_near(sample_plan_mean(&plan, mean), mean - 1.0, 1);
    }
    assert_int_equal(sample_plan_reach(&plan, &errors, 8, 1e-9), 32);
    assert_int_equal(sample_plan_reach(&plan, &errors, 20, 1e-9), 64);
    assert_in_range(sample_plan_reach(&plan, &errors, 8, errors.mean / 4), 23, 28);
    free(errors.means);
    sample_plan_free(&plan);
}

/* From no error at all to one hot pixel, in a crop whose cells are cut on every side. */
static void a_plan_keeps_to_its_budget_whatever_the_errors(void **state) {
    (void)state;
    const Rect film = {3, 6, 50, 41}, crop = {14, 9, 27, 30};
    static const float levels[][2] = {{0, 0}, {0, 4}, {1e-30f, 4}, {1e-3f, 1e-3f}, {1e-6f, 4}};
    static float values[27 * 30];
    for (size_t kind = 0; kind < 2 * COUNT_OF(levels); kind++) {
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            values[i] = levels[kind / 2][i == 400];
        }
        SamplePlan plan;
        CellErrors errors;
        Error error;
        assert_succeeds(sample_plan_create(film, &plan, &error), &error);
        assert_succeeds(
            cell_errors_create(plan.area, &(ErrorMap){values, crop, kind % 2}, &errors, &error),
            &error);
        while (plan.round->mean.end < FILM_MAX_SPP / 64) {
            assert_succeeds(sample_plan_advance(&plan, &errors, &error), &error);
            const uint32_t budget = plan.round->mean.end;
            assert_true(sample_plan_holds(&plan, budget));
            assert_in_range(ceil(sample_plan_mean(&plan, budget)), 0.98 * budget, budget);
        }
        free(errors.means);
        sample_plan_free(&plan);
    }
}

static void even_errors_give_an_even_plan_on_the_thinnest_films(void **state) {
    (void)state;
    static const Rect shapes[][2] = {
        {{0, 0, 1, 1}, {0, 0, 1, 1}},   {{7, 7, 2, 2}, {8, 7, 1, 1}},
        {{3, 5, 30, 1}, {3, 5, 30, 1}}, {{6, 1, 1, 30}, {6, 30, 1, 1}},
        {{1, 2, 9, 9}, {3, 3, 2, 7}},
    };
    for (size_t kind = 0; kind < 2 * COUNT_OF(shapes); kind++) {
        const Rect film = shapes[kind / 2][0], crop = shapes[kind / 2][1];
        float values[64];
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            values[i] = i < rect_pixels(crop) ? 0.25f : NAN;
        }
        SamplePlan plan;
        CellErrors errors;
        Error error;
        assert_succeeds(sample_plan_create(film, &plan, &error), &error);
        assert_succeeds(
            cell_errors_create(film, &(ErrorMap){values, crop, kind % 2}, &errors, &error), &error);
        assert_near(errors.mean, 0.25, 0);
        while (plan.round->mean.end < FILM_MAX_SPP) {
            assert_succeeds(sample_plan_advance(&plan, &errors, &error), &error);
            const uint32_t budget = plan.round->mean.end;
            for (size_t i = 0; i < rect_pixels(film_cell_grid(film)); i++) {
                assert_in_range(plan.round->cells[i].end, 0.99 * budget, budget);
            }
        }
        free(errors.means);
        sample_plan_free(&plan);
    }
}

static void the_budget_is_spent_where_the_noise_is(void **state) {
    (void)state;
    for (int denoise = 0; denoise < 2; denoise++) {
        TesseraFrame *frame = frames_submit(view, adaptive(100, denoise));
        const Image samples = frames_layer(frame, TESSERA_LAYER_SAMPLES);
        assert_near(mean_of(samples), 99, 1);
        assert_near(mean_of(samples), tessera_frame_info(frame)->mean_spp, 1e-9);
        assert_true(*image_pixel(&samples, 12, HEIGHT / 2) > 3 * *image_pixel(&samples, LAST_X, 0));
        tessera_frame_release(frame);
    }
}

static void a_cell_holds_the_first_samples_of_a_uniform_frame(void **state) {
    (void)state;
    for (int transparent = 0; transparent < 2; transparent++) {
        TesseraFrameDesc desc = adaptive(70, false);
        desc.transparent = transparent;
        TesseraFrame *frame = frames_submit(view, desc);
        const Image colour = frames_layer(frame, TESSERA_LAYER_COLOR);
        const Image samples = frames_layer(frame, TESSERA_LAYER_SAMPLES);
        for (int x = 0, y = HEIGHT / 2; x < WIDTH; x += FILM_CELL_SIDE) {
            Image cell = frames_render(
                view, (TesseraFrameDesc){.spp = (uint32_t)*image_pixel(&samples, x, y),
                                         .crop = {x, y, FILM_CELL_SIDE, FILM_CELL_SIDE},
                                         .no_denoise = true,
                                         .transparent = transparent});
            assert_near(frames_worst_difference(colour, cell, x, y), 0, 0);
            image_free(&cell);
        }
        tessera_frame_release(frame);
    }
}

static void assert_raw_is(Image expected, TesseraFrameDesc desc) {
    TesseraFrame *frame = frames_submit(view, desc);
    assert_near(frames_worst_difference(expected, frames_layer(frame, TESSERA_LAYER_RAW), 0, 0), 0,
                0);
    tessera_frame_release(frame);
}

static void neither_schedule_nor_resuming_shows(void **state) {
    (void)state;
    static const TesseraSchedule schedules[] = {
        {sizeof(TesseraSchedule), .tile_width = 37, 17, .streams = 3, .threads = 2},
        {sizeof(TesseraSchedule), .tile_width = 24, 16, .launch = TESSERA_LAUNCH_DEVICE},
    };
    TesseraFrameDesc desc = adaptive(70, true);
    TesseraFrame *whole = frames_submit(view, desc);
    const Image raw = frames_layer(whole, TESSERA_LAYER_RAW);
    desc.schedule = &schedules[0];
    assert_raw_is(raw, desc);

    desc.schedule = &schedules[1];
    desc.checkpoint = scratch_path("adaptive.film");
    static const uint32_t stops[] = {5, 8, 41, 64};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        desc.spp = stops[i];
        Image part = frames_render(view, desc);
        image_free(&part);
    }
    desc.spp = 70;
    assert_raw_is(raw, desc);

    desc.adaptive = false;
    TesseraFrame *uniform = frames_submit(view, desc);
    Error error;
    assert_false(tessera_frame_wait(uniform, &error));
    assert_contains(error.message, "other options");
    tessera_frame_release(uniform);
    tessera_frame_release(whole);
}

static void it_stops_at_the_noise_that_was_asked_for(void **state) {
    (void)state;
    const TesseraFrameDesc plain = {.spp = 1024, .seed = 9, .no_denoise = true};
    Image truth = frames_render(view, plain);
    uint32_t earlier_spp = 0;
    for (int halvings = 0; halvings < 2; halvings++) {
        const float goal = ldexpf(0.03f, -halvings);
        TesseraFrame *frame =
            frames_submit(view, (TesseraFrameDesc){.noise = goal, .no_denoise = true});
        const Image image = frames_layer(frame, TESSERA_LAYER_COLOR);
        const TesseraFrameInfo *info = tessera_frame_info(frame);
        assert_near(info->noise, 0.85 * goal, 0.15 * goal);
        assert_near(error_of(image, truth), goal, 0.5 * goal);
        assert_near(mean_of(image) / mean_of(truth), 1, 0.005);
        assert_true(info->spp > earlier_spp);
        assert_int_equal(info->stopped, TESSERA_NOT_STOPPED);
        earlier_spp = info->spp;
        tessera_frame_release(frame);
    }
    image_free(&truth);
}

static void resuming_does_not_move_the_stop_at_a_noise(void **state) {
    (void)state;
    TesseraFrameDesc desc = adaptive(0, false);
    desc.noise = 0.02f;
    TesseraFrame *whole = frames_submit(view, desc);
    const Image raw = frames_layer(whole, TESSERA_LAYER_RAW);
    const uint32_t end = tessera_frame_info(whole)->spp;
    assert_true(end > 3 * SAMPLE_PLAN_FIRST_SPP);
    desc.checkpoint = scratch_path("noise.film");
    const uint32_t stops[] = {3, SAMPLE_PLAN_FIRST_SPP, end / 3, 2 * end / 3, end - 1};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        desc.spp = stops[i];
        Image part = frames_render(view, desc);
        image_free(&part);
    }
    desc.spp = 0;
    TesseraFrameDesc lax = desc;
    lax.noise = 1;
    TesseraFrame *clean = frames_submit(view, lax);
    (void)frames_layer(clean, TESSERA_LAYER_RAW);
    assert_int_equal(tessera_frame_info(clean)->spp, end - 1);
    tessera_frame_release(clean);
    assert_raw_is(raw, desc);
    tessera_frame_release(whole);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cell_has_the_mean_error_of_its_pixels_or_of_the_nearest_cell),
        cmocka_unit_test(a_plan_gives_samples_by_the_root_of_the_error),
        cmocka_unit_test(a_plan_keeps_to_its_budget_whatever_the_errors),
        cmocka_unit_test(even_errors_give_an_even_plan_on_the_thinnest_films),
        cmocka_unit_test(the_budget_is_spent_where_the_noise_is),
        cmocka_unit_test(a_cell_holds_the_first_samples_of_a_uniform_frame),
        cmocka_unit_test(neither_schedule_nor_resuming_shows),
        cmocka_unit_test(it_stops_at_the_noise_that_was_asked_for),
        cmocka_unit_test(resuming_does_not_move_the_stop_at_a_noise),
    };
    const TesseraDeviceKind kind = frames_device(argc, argv);
    if (kind == TESSERA_DEVICE_CUDA && frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    context = frames_context(kind);
    view = frames_view(context, scratch_write_text("ball.pbrt", scene), WIDTH, HEIGHT);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tessera_view_release(view);
    tessera_context_release(context);
    return failures;
}
