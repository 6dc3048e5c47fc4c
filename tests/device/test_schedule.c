#include "base/memory.h"
#include "device/schedule.h"
#include "support/support.h"

/* An H100 with five blocks on each multiprocessor. */
static const GpuCapacity gpu = {128, 660, 128, 1 << 30};

static FrameJob job_of(int width, int height, uint32_t spp, bool denoise) {
    return (FrameJob){.width = width,
                      .height = height,
                      .crop = {0, 0, width, height},
                      .silhouette = {.bounds = {0, 0, width, height}},
                      .spp = spp,
                      .denoise = denoise};
}

static int cpu_tiles(FrameJob job, TesseraSchedule asked, int cores) {
    const TesseraSchedule schedule = schedule_for_cpu(&job, asked, cores);
    const TilePlan plan = schedule_cpu_plan(&job, &schedule);
    return tile_grid_count(&plan.tiles);
}

static int gpu_tiles(FrameJob job) {
    const TesseraSchedule schedule = schedule_for_gpu(&job, (TesseraSchedule){0}, &gpu);
    const TilePlan plan = schedule_gpu_plan(&job, &schedule);
    return tile_grid_count(&plan.tiles);
}

static void every_core_gets_many_tiles(void **state) {
    (void)state;
    const TesseraSchedule huge = {.tile_width = 4096, .tile_height = 4096};
    assert_true(cpu_tiles(job_of(32, 32, 1, false), (TesseraSchedule){0}, 16) >= 16 * 16);
    assert_true(cpu_tiles(job_of(1920, 1080, 1, false), huge, 64) >= 64 * 16);
    assert_int_equal(cpu_tiles(job_of(3, 1, 1, false), huge, 64), 3);
    assert_int_equal(cpu_tiles(job_of(1920, 1080, 1, false), huge, 1), 1);
}

static void gpu_takes_few_tiles_unless_there_is_something_to_overlap(void **state) {
    (void)state;
    assert_int_equal(gpu_tiles(job_of(1280, 720, 256, false)), 1);
    assert_int_equal(gpu_tiles(job_of(1280, 720, 1, true)), 1);
    assert_true(gpu_tiles(job_of(1280, 720, 256, true)) > 1);
    assert_true(gpu_tiles(job_of(7680, 4320, 1, false)) > 1);
}

static void what_was_asked_for_is_kept(void **state) {
    (void)state;
    const FrameJob job = job_of(300, 20, 4, true);
    const TesseraSchedule asked = {
        .tile_width = 37, 64, .streams = 9, .launch = TESSERA_LAUNCH_THREADS};
    const TesseraSchedule used = schedule_for_gpu(&job, asked, &gpu);
    assert_int_equal(used.tile_width, 37);
    assert_int_equal(used.tile_height, 20);
    assert_int_equal(used.streams, 9);
    assert_int_equal(used.threads, 9);
    assert_int_equal(schedule_finish_streams(&used), 9);
}

/* Users read the size back, and may ask for it again. */
static void the_silhouette_changes_the_number_of_tiles_and_not_their_size(void **state) {
    (void)state;
    const TesseraSchedule asked = {.tile_width = 128, 64};
    FrameJob job = job_of(300, 200, 4, false);
    for (int side = 0; side <= 100; side += 100) {
        job.silhouette.bounds = (Rect){50, 50, side, side};
        const TesseraSchedule used[] = {schedule_for_cpu(&job, asked, 1),
                                        schedule_for_gpu(&job, asked, &gpu)};
        for (size_t i = 0; i < COUNT_OF(used); i++) {
            assert_int_equal(used[i].tile_width, 128);
            assert_int_equal(used[i].tile_height, 64);
        }
        assert_int_equal(cpu_tiles(job, asked, 1), side > 0 ? 2 : 1);
        const TesseraSchedule chosen = schedule_for_gpu(&job, (TesseraSchedule){0}, &gpu);
        assert_int_equal(chosen.tile_width, 300);
        assert_int_equal(chosen.tile_height, 200);
    }
}

static void blocks_shrink_to_the_shared_memory_of_the_card(void **state) {
    (void)state;
    const BlockNeeds needs = {640, 264, 176, 160 << 10};
    BlockShape shape;
    Error error;
    assert_succeeds(schedule_block(needs, (BlockLimits){640, 227 << 10}, 0, &shape, &error),
                    &error);
    assert_int_equal(shape.shared_bytes, 160 << 10);
    assert_succeeds(schedule_block(needs, (BlockLimits){640, 227 << 10}, 512, &shape, &error),
                    &error);
    assert_int_equal(shape.shared_bytes, 512 * 264);
    assert_succeeds(schedule_block(needs, (BlockLimits){1024, 227 << 10}, 1024, &shape, &error),
                    &error);
    assert_int_equal(shape.shared_bytes, 1024 * 176);
    assert_succeeds(schedule_block(needs, (BlockLimits){640, 128 << 10}, 0, &shape, &error),
                    &error);
    assert_int_equal(shape.shared_bytes, 128 << 10);
    assert_succeeds(schedule_block(needs, (BlockLimits){640, 64 << 10}, 0, &shape, &error), &error);
    assert_int_equal(shape.threads, 352);
    assert_false(schedule_block(needs, (BlockLimits){640, 64 << 10}, 384, &shape, &error));
    assert_contains(error.message, "352 or less");
}

static void frames_in_flight_leave_room_for_their_filters(void **state) {
    (void)state;
    assert_int_equal(schedule_frame_share(&gpu, 1, 4, true), gpu.blocks);
    for (int frames = 2; frames <= 8; frames++) {
        const int tracing = MIN(frames, 4);
        assert_in_range(tracing * schedule_frame_share(&gpu, frames, 4, true), gpu.blocks * 3 / 4,
                        gpu.blocks - 8);
        assert_in_range(tracing * schedule_frame_share(&gpu, frames, 4, false), gpu.blocks - 3,
                        gpu.blocks);
    }
}

static void launches_hold_every_sample_and_none_too_many(void **state) {
    (void)state;
    static const size_t tile_pixels[] = {1, 256, 1280UL * 720, 7680UL * 4320, 1UL << 28};
    static const uint32_t spps[] = {1, 255, 5000};
    for (size_t i = 0; i < COUNT_OF(tile_pixels) * COUNT_OF(spps); i++) {
        const size_t pixels = tile_pixels[i / COUNT_OF(spps)];
        for (uint32_t left = spps[i % COUNT_OF(spps)]; left > 0;) {
            const uint32_t samples = schedule_launch_samples(&gpu, pixels, left);
            assert_in_range(samples, 1, left);
            assert_true(pixels * samples <= gpu.max_launch_samples);
            left -= samples;
        }
    }
    assert_int_equal(schedule_launch_samples(&gpu, 1024UL * 1024, 256), 256);
}

static void small_launches_share_the_card_and_the_last_fills_it(void **state) {
    (void)state;
    const uint64_t tile = 256UL * 256 * 16;
    assert_in_range(schedule_grid(&gpu, tile, 4), gpu.blocks / 4, gpu.blocks / 2);
    assert_int_equal(schedule_grid(&gpu, tile, 1), gpu.blocks);
    assert_int_equal(schedule_grid(&gpu, 1UL << 30, 4), gpu.blocks);
    assert_int_equal(schedule_grid(&gpu, 1, 1), 1);
}

/* Scratch is sized for the largest launch with the card to itself. */
static void grid_grows_with_work_and_room(void **state) {
    (void)state;
    for (uint64_t samples = 1; samples < 1UL << 40; samples += samples / 3 + 1) {
        for (int sharers = 1; sharers < SCHEDULE_MAX_STREAMS; sharers++) {
            const int grid = schedule_grid(&gpu, samples, sharers);
            assert_in_range(schedule_grid(&gpu, samples, sharers + 1), 1, grid);
            assert_in_range(schedule_grid(&gpu, 2 * samples, sharers), grid, gpu.blocks);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_core_gets_many_tiles),
        cmocka_unit_test(gpu_takes_few_tiles_unless_there_is_something_to_overlap),
        cmocka_unit_test(blocks_shrink_to_the_shared_memory_of_the_card),
        cmocka_unit_test(frames_in_flight_leave_room_for_their_filters),
        cmocka_unit_test(what_was_asked_for_is_kept),
        cmocka_unit_test(the_silhouette_changes_the_number_of_tiles_and_not_their_size),
        cmocka_unit_test(launches_hold_every_sample_and_none_too_many),
        cmocka_unit_test(small_launches_share_the_card_and_the_last_fills_it),
        cmocka_unit_test(grid_grows_with_work_and_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
