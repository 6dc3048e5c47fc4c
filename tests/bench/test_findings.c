/* What a benchmark concludes from made-up measurements of a GPU. */
#include <string.h>

#include "bench/reports.h"
#include "support/support.h"

enum {
    SIDE = 1024,
    FIT = 660,
    MOST = 8,
};

#define TILE(side) .tile_width = (side), .tile_height = (side)

static const TesseraDeviceInfo gpu = {TESSERA_DEVICE_CUDA, .name = "<GPU>", .processors = 132};
static const TesseraDeviceInfo cpu = {TESSERA_DEVICE_CPU, .name = "CPU", .processors = 4};
static const BenchJob job = {
    "a&b.pbrt",     1, 1, .width = SIDE, .height = SIDE, .crop = {0, 0, SIDE, SIDE}, .spp = 4,
    .denoise = true};
static Configuration configurations[MOST];
static Bench bench;

static const TesseraSpan spans[] = {
    {TESSERA_STAGE_TRACE, 0, 0, 0, 4},  {TESSERA_STAGE_TRACE, 1, 1, 1, 2},
    {TESSERA_STAGE_FILTER, 2, 0, 3, 6}, {TESSERA_STAGE_TRACE, 0, 2, 7, 9},
    {TESSERA_STAGE_COPY, 2, 0, 9, 10},
};

static int reset(void **state) {
    (void)state;
    free(bench.diagnosis);
    for (size_t i = 0; i < bench.count; i++) {
        run_free(&configurations[i].run);
    }
    bench = (Bench){&gpu, job, "0", 3, .configurations = configurations};
    return 0;
}

static void *copy_of(const void *bytes, size_t size) {
    void *copy = malloc(size);
    assert_non_null(copy);
    return memcpy(copy, bytes, size);
}

/* The spans are scaled to fill it. */
static Run run_of(TesseraSchedule schedule, int blocks, double seconds) {
    const Run run = {.seconds = seconds,
                     .frames = 1,
                     .samples = (uint64_t)SIDE * SIDE * job.spp,
                     .schedule = schedule,
                     .tiles = SIDE / schedule.tile_width * (SIDE / schedule.tile_height),
                     .occupancy = 0.5,
                     .resident_blocks = FIT,
                     .launches = 1,
                     .launched_blocks = blocks,
                     .spans = copy_of(spans, sizeof spans),
                     .span_count = COUNT_OF(spans)};
    for (size_t i = 0; i < run.span_count; i++) {
        run.spans[i].start *= seconds / 10;
        run.spans[i].end *= seconds / 10;
    }
    return run;
}

static Configuration *add(TesseraSchedule schedule, int blocks, double seconds) {
    Configuration *added = &configurations[bench.listed++];
    bench.count = bench.listed;
    *added = (Configuration){.asked = schedule};
    configuration_add_run(added, run_of(schedule, blocks, seconds * 1.001));
    configuration_add_run(added, run_of(schedule, blocks, seconds * 0.999));
    configuration_add_run(added, run_of(schedule, blocks, seconds));
    return added;
}

static const char *diagnose(void) {
    Error error;
    assert_succeeds(bench_rank(&bench, &error) && bench_diagnose(&bench, &error), &error);
    return bench.diagnosis;
}

static void stage_times_count_overlapping_spans_once(void **state) {
    (void)state;
    const Configuration *only = add((TesseraSchedule){TILE(64), .streams = 2}, FIT, 10);
    assert_near(figure_value(&bench, only, FIGURE_TRACE), 6, 0);
    assert_near(figure_value(&bench, only, FIGURE_FILTER), 3, 0);
    assert_near(figure_value(&bench, only, FIGURE_COPY), 1, 0);
    assert_near(figure_value(&bench, only, FIGURE_IN_FLIGHT), 10.0 / 8, 0);
    assert_near(figure_value(&bench, only, FIGURE_SAMPLE_RATE), 0.4 * SIDE * SIDE, 1e-6);
}

static void small_and_large_tiles_get_their_own_reasons(void **state) {
    (void)state;
    add((TesseraSchedule){TILE(64), .streams = 1}, 32, 0.090);
    add((TesseraSchedule){TILE(64), .streams = 8}, 32, 0.020);
    add((TesseraSchedule){TILE(512), .streams = 1}, FIT, 0.01005);
    add((TesseraSchedule){TILE(512), .streams = 8}, FIT, 0.010);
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
    add((TesseraSchedule){TILE(256), .streams = 4}, FIT, 0.020);
    add((TesseraSchedule){TILE(256), .streams = 4, .launch = TESSERA_LAUNCH_THREADS}, FIT, 0.0201);
    add((TesseraSchedule){TILE(256), .streams = 4, .launch = TESSERA_LAUNCH_DEVICE}, FIT, 0.025);
    add((TesseraSchedule){TILE(256), .streams = 4, .launch = TESSERA_LAUNCH_DEVICE}, FIT, 0.025);
    add((TesseraSchedule){TILE(512), .streams = 2}, FIT, 0.010);
    assert_contains(diagnose(),
                    "--launch single takes 20.0 ms; threads ties; device takes 25% longer.\n");
}

static void hidden_time_is_measured_against_overlap_off(void **state) {
    (void)state;
    Configuration *overlapped = add((TesseraSchedule){TILE(256), .streams = 4}, FIT, 0.020);
    overlapped->without_overlap =
        add((TesseraSchedule){TILE(256), .streams = 4, .no_overlap = true}, FIT, 0.023);
    assert_contains(diagnose(), "Overlap hides 3.00 ms");
}

static void flags_that_come_to_one_schedule_share_a_verdict(void **state) {
    (void)state;
    bench.device = &cpu;
    for (int i = 0; i < 3; i++) {
        add((TesseraSchedule){TILE(16 << i), .threads = 4}, 0, 1 + 0.3 * i)->run.tiles = 128;
    }
    add((TesseraSchedule){TILE(16), .threads = 4}, 0, 4);
    diagnose();
    assert_string_equal(configuration_verdict(&bench, &configurations[2]), "tie");
    assert_string_equal(configuration_verdict(&bench, &configurations[3]), "slower");
}

static void no_stage_takes_longer_than_its_frame(void **state) {
    (void)state;
    const TesseraSchedule schedule = {TILE(64), .streams = 1};
    Configuration *only = &configurations[0];
    *only = (Configuration){.asked = schedule};
    bench.count = bench.listed = 1;
    const double seconds[] = {50, 1, 1, 50, 60, 1, 1};
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        configuration_add_run(only, run_of(schedule, FIT, seconds[i]));
        assert_near(figure_value(&bench, only, FIGURE_FILTER), 0.3 * configuration_seconds(only),
                    1e-9);
    }
}

static void advice_from_a_busy_machine_comes_with_a_warning(void **state) {
    (void)state;
    Configuration *only = add((TesseraSchedule){TILE(64), .streams = 1}, FIT, 1);
    bench.processor_seconds_wanted = 8;
    bench.processor_seconds_given = 7.5;
    assert_string_equal(bench_disturbance(&bench).text, "");
    bench.processor_seconds_given = 4;
    assert_contains(diagnose(), "Warning: the machine is busy: tessera's threads got only 50%");
    bench.processor_seconds_given = 8;
    only->timing = (Timing){3, {1, 1.4, 0.7}};
    assert_contains(bench_disturbance(&bench).text, "differ by 44%");
}

/* Kernels run from 0 to 6 and from 7 to 9. The second scene is still loading at 6, but it is the
 * writing of the first's frame that holds up its next. */
static void idle_time_is_put_down_to_what_the_next_frame_waits_for(void **state) {
    (void)state;
    static const HostSpan host[] = {
        {HOST_COMPILE, 0, 0, 0, 0},
        {HOST_LOAD, 1, 1, 0, 9.5},
        {HOST_WRITE, 0, 0, 5, 6.75},
        {HOST_PREPARE, 0, 0, 6.75, 7},
    };
    bench.job.scenes = 2;
    Run *run = &add((TesseraSchedule){TILE(64), .streams = 1}, FIT, 10)->run;
    run->host_spans = copy_of(host, sizeof host);
    run->host_span_count = COUNT_OF(host);
    assert_contains(diagnose(), "The card is idle for 20% of the job: it waits 500 ms for scenes "
                                "to be read; 250 ms for views to be made, "
                                "metered and copied to it; 750 ms for earlier pictures to be "
                                "written; 500 ms for launches, copies and hand-overs. "
                                "More cores, a faster disk");
}

static void different_image_fails_the_run(void **state) {
    (void)state;
    add((TesseraSchedule){TILE(64), .streams = 1}, FIT, 1);
    Configuration *other = add((TesseraSchedule){TILE(128), .streams = 1}, FIT, 2);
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
    Configuration *skipped = add((TesseraSchedule){TILE(64), .streams = 1}, FIT, 1);
    run_free(&skipped->run);
    *skipped =
        (Configuration){skipped->asked, .refusal = {.status = STATUS_SYSTEM, .message = "no room"}};
    Error error;
    assert_false(bench_rank(&bench, &error));
    assert_int_equal(error.status, STATUS_SYSTEM);

    add((TesseraSchedule){TILE(64), .streams = 2}, FIT, 2);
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
        cmocka_unit_test_setup_teardown(stage_times_count_overlapping_spans_once, reset, reset),
        cmocka_unit_test_setup_teardown(small_and_large_tiles_get_their_own_reasons, reset, reset),
        cmocka_unit_test_setup_teardown(option_is_judged_with_all_else_equal, reset, reset),
        cmocka_unit_test_setup_teardown(hidden_time_is_measured_against_overlap_off, reset, reset),
        cmocka_unit_test_setup_teardown(flags_that_come_to_one_schedule_share_a_verdict, reset,
                                        reset),
        cmocka_unit_test_setup_teardown(no_stage_takes_longer_than_its_frame, reset, reset),
        cmocka_unit_test_setup_teardown(advice_from_a_busy_machine_comes_with_a_warning, reset,
                                        reset),
        cmocka_unit_test_setup_teardown(idle_time_is_put_down_to_what_the_next_frame_waits_for,
                                        reset, reset),
        cmocka_unit_test_setup_teardown(different_image_fails_the_run, reset, reset),
        cmocka_unit_test_setup_teardown(every_report_says_why_a_configuration_was_skipped, reset,
                                        reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
