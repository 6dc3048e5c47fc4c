/* What a benchmark concludes from made-up measurements of a GPU. */
#include "bench/diagnosis.h"
#include "bench/reports.h"
#include "support/support.h"

enum {
    SIDE = 1024,
    FIT = 660,
    MOST = 8,
};

static Render render = {
    .device = {DEVICE_CUDA, .name = "<GPU>", .processors = 132},
    .loaded.path = "a&b.pbrt",
    .job = {.width = SIDE, .height = SIDE, .crop = {0, 0, SIDE, SIDE}, .spp = 4}};
static Configuration configurations[MOST];
static Bench bench;

static const Span spans[] = {
    {STAGE_TRACE, 0, 0, 0, 4}, {STAGE_TRACE, 1, 1, 1, 2}, {STAGE_FILTER, 2, 0, 3, 6},
    {STAGE_TRACE, 0, 2, 7, 9}, {STAGE_COPY, 2, 0, 9, 10},
};

static int reset(void **state) {
    (void)state;
    free(bench.diagnosis);
    bench = (Bench){&render, "0", 3, .configurations = configurations};
    return 0;
}

static Configuration *add(Schedule schedule, int blocks, double seconds) {
    Configuration *added = &configurations[bench.listed++];
    bench.count = bench.listed;
    *added = (Configuration){
        .asked = schedule,
        .timing = {3, {seconds, seconds * 1.001, seconds * 0.999}},
        .frame = {.schedule = schedule,
                  .tiles = SIDE / schedule.tile_width * (SIDE / schedule.tile_height),
                  .launch = {0.5, FIT, 1, blocks},
                  .seconds = 10,
                  .spans = spans,
                  .span_count = COUNT_OF(spans)}};
    return added;
}

static const char *diagnose(void) {
    Error error;
    assert_succeeds(bench_rank(&bench, &error) && bench_diagnose(&bench, &error), &error);
    return bench.diagnosis;
}

static void stage_times_count_overlapping_spans_once(void **state) {
    (void)state;
    const Configuration *only = add((Schedule){64, 64, .streams = 2}, FIT, 10);
    assert_near(figure_value(&bench, only, FIGURE_TRACE), 6, 0);
    assert_near(figure_value(&bench, only, FIGURE_FILTER), 3, 0);
    assert_near(figure_value(&bench, only, FIGURE_COPY), 1, 0);
    assert_near(figure_value(&bench, only, FIGURE_IN_FLIGHT), 10.0 / 8, 0);
    assert_near(figure_value(&bench, only, FIGURE_SAMPLE_RATE), 0.4 * SIDE * SIDE, 1e-6);
}

static void small_and_large_tiles_get_their_own_reasons(void **state) {
    (void)state;
    add((Schedule){64, 64, .streams = 1}, 32, 0.090);
    add((Schedule){64, 64, .streams = 8}, 32, 0.020);
    add((Schedule){512, 512, .streams = 1}, FIT, 0.01005);
    add((Schedule){512, 512, .streams = 8}, FIT, 0.010);
    const char *text = diagnose();
    assert_contains(text, "64 are too small for one stream: each has work for 32 of the 660");
    assert_contains(text, "one stream takes 4.5 times as long");
    assert_contains(text, "512 already fills all 132 SMs");
    assert_contains(text, "More streams gain nothing there");
    assert_contains(text, "\nUse: --tile 512 --streams 8\n");
    assert_string_equal(configuration_verdict(&bench, &configurations[1]), "slower");
    assert_string_equal(configuration_verdict(&bench, &configurations[2]), "tie");
}

static void option_is_judged_with_all_else_equal(void **state) {
    (void)state;
    add((Schedule){256, 256, .streams = 4}, FIT, 0.020);
    add((Schedule){256, 256, .streams = 4, .launch = LAUNCH_THREADS}, FIT, 0.0201);
    add((Schedule){256, 256, .streams = 4, .launch = LAUNCH_DEVICE}, FIT, 0.025);
    add((Schedule){256, 256, .streams = 4, .launch = LAUNCH_DEVICE}, FIT, 0.025);
    add((Schedule){512, 512, .streams = 2}, FIT, 0.010);
    assert_contains(diagnose(),
                    "--launch single takes 20.0 ms; threads ties; device takes 25% longer.\n");
}

static void hidden_time_is_measured_against_overlap_off(void **state) {
    (void)state;
    Configuration *overlapped = add((Schedule){256, 256, .streams = 4}, FIT, 0.020);
    overlapped->without_overlap =
        add((Schedule){256, 256, .streams = 4, .no_overlap = true}, FIT, 0.023);
    assert_contains(diagnose(), "Overlap hides 3.00 ms");
}

static void different_image_fails_the_run(void **state) {
    (void)state;
    add((Schedule){64, 64, .streams = 1}, FIT, 1);
    Configuration *other = add((Schedule){128, 128, .streams = 1}, FIT, 2);
    diagnose();
    Error error;
    assert_succeeds(bench_check_images(&bench, &error), &error);
    other->image_hash = 1;
    assert_false(bench_check_images(&bench, &error));
    assert_int_equal(error.status, STATUS_DIFFERENT);
    assert_contains(error.message, "--tile 128");
    assert_string_equal(configuration_verdict(&bench, other), "mismatch");
}

static void every_report_says_why_a_configuration_was_skipped(void **state) {
    (void)state;
    void (*const printers[])(FILE *, const Bench *) = {bench_print_table, bench_print_csv,
                                                       bench_print_html};
    Configuration *skipped = add((Schedule){64, 64, .streams = 1}, FIT, 1);
    *skipped = (Configuration){skipped->asked, .refusal = {STATUS_SYSTEM, "no room"}};
    Error error;
    assert_false(bench_rank(&bench, &error));
    assert_int_equal(error.status, STATUS_SYSTEM);

    add((Schedule){64, 64, .streams = 2}, FIT, 2);
    assert_contains(diagnose(), "Use: --tile 64 --streams 2");
    for (size_t i = 0; i < COUNT_OF(printers); i++) {
        char *text = NULL;
        size_t length = 0;
        FILE *stream = open_memstream(&text, &length);
        assert_non_null(stream);
        printers[i](stream, &bench);
        assert_int_equal(fclose(stream), 0);
        assert_contains(text, "no room");
        if (printers[i] == bench_print_html) {
            assert_contains(text, "a&amp;b.pbrt");
            assert_contains(text, "&lt;GPU&gt;");
        }
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(stage_times_count_overlapping_spans_once, reset),
        cmocka_unit_test_setup(small_and_large_tiles_get_their_own_reasons, reset),
        cmocka_unit_test_setup(option_is_judged_with_all_else_equal, reset),
        cmocka_unit_test_setup(hidden_time_is_measured_against_overlap_off, reset),
        cmocka_unit_test_setup(different_image_fails_the_run, reset),
        cmocka_unit_test_setup(every_report_says_why_a_configuration_was_skipped, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
