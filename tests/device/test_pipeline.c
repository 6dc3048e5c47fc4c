/* Frames in flight: their pictures, their memory, and ending them early. */
#include <malloc.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "frames.h"

#define FILTER_TOLERANCE 2e-3

enum {
    ENDLESS_SPP = 1 << 21,
    IN_FLIGHT = 12,
};

static TesseraDeviceKind kind;
static TesseraContext *context;
static TesseraView *view;

static bool is_gpu(void) {
    return kind == TESSERA_DEVICE_CUDA;
}

/* With a time limit, the first pass is of one sample. */
static const TesseraFrameDesc endless = {.spp = ENDLESS_SPP, .no_denoise = true, .time_limit = 1e6};

static void post(void *semaphore, double share) {
    (void)share;
    sem_post(semaphore);
}

/* Returns once it is under way. `started` must outlive it. */
static TesseraFrame *start_endless(TesseraFrameDesc desc, sem_t *started) {
    assert_int_equal(sem_init(started, 0, 0), 0);
    desc.progress = post;
    desc.progress_user = started;
    TesseraFrame *frame = frames_submit(view, desc);
    assert_int_equal(sem_wait(started), 0);
    return frame;
}

static void frames_in_flight_are_those_rendered_alone(void **state) {
    (void)state;
    static const TesseraSchedule schedules[] = {
        {sizeof(TesseraSchedule), .tile_width = 0},
        {sizeof(TesseraSchedule), .tile_width = 32, 16, .streams = 3},
        {sizeof(TesseraSchedule), .launch = TESSERA_LAUNCH_THREADS},
        {sizeof(TesseraSchedule), .launch = TESSERA_LAUNCH_DEVICE},
        {sizeof(TesseraSchedule), .no_overlap = true},
    };
    TesseraView *other = frames_view(context, frames_bundled("many-lights.pbrt"), 40, 24);
    TesseraFrameDesc descs[IN_FLIGHT];
    TesseraFrame *frames[IN_FLIGHT];
    for (uint32_t i = 0; i < IN_FLIGHT; i++) {
        descs[i] = (TesseraFrameDesc){.spp = 1 + i,
                                      .seed = i,
                                      .no_denoise = i % 4 && !is_gpu(),
                                      .schedule = &schedules[i % COUNT_OF(schedules)]};
        frames[i] = frames_submit(i % 3 ? view : other, descs[i]);
    }
    for (int i = IN_FLIGHT - 1; i >= 0; i--) {
        descs[i].schedule = NULL;
        Image alone = frames_render(i % 3 ? view : other, descs[i]);
        assert_near(
            frames_worst_difference(alone, frames_layer(frames[i], TESSERA_LAYER_COLOR), 0, 0), 0,
            descs[i].no_denoise ? 0 : FILTER_TOLERANCE);
        image_free(&alone);
        tessera_frame_release(frames[i]);
    }
    tessera_view_release(other);
}

static void only_the_first_frame_of_a_size_allocates(void **state) {
    (void)state;
    TesseraView *sized = frames_view(context, frames_bundled("cornell-box.pbrt"), 61, 59);
    uint64_t allocations[4] = {tessera_context_usage(context).allocations};
    for (uint32_t i = 1; i < COUNT_OF(allocations); i++) {
        Image image = frames_render(sized, (TesseraFrameDesc){.spp = i, .layers = 0x7fe});
        allocations[i] = tessera_context_usage(context).allocations;
        image_free(&image);
    }
    assert_true(allocations[1] > allocations[0]);
    assert_int_equal(allocations[3], allocations[1]);
    tessera_view_release(sized);
}

static void render_a_load(int load, int frame_count) {
    static const char *const scenes[] = {"cornell-box.pbrt", "many-lights.pbrt"};
    const int side = is_gpu() ? 256 : 8;
    TesseraView *loaded = frames_view(context, frames_bundled(scenes[load % 2]), side, side);
    TesseraFrame *frames[20];
    for (int i = 0; i < frame_count; i++) {
        frames[i] = frames_submit(loaded, (TesseraFrameDesc){.spp = 2, .no_denoise = !is_gpu()});
    }
    tessera_view_release(loaded);
    for (int i = 0; i < frame_count; i++) {
        Error error;
        assert_succeeds(tessera_frame_wait(frames[i], &error), &error);
    }
    for (int i = 0; i < frame_count; i++) {
        tessera_frame_release(frames[i]);
    }
}

static size_t memory_in_use(void) {
    const TesseraUsage usage = tessera_context_usage(context);
    const struct mallinfo2 heap = mallinfo2();
    print_message("Device %zu, pinned %zu, heap %zu KiB\n", usage.device_bytes >> 10,
                  usage.pinned_bytes >> 10, (heap.uordblks + heap.hblkhd) >> 10);
    return usage.device_bytes + usage.pinned_bytes + heap.uordblks + heap.hblkhd;
}

/* On a GPU, 1,000 frames. */
static void memory_stays_flat_over_many_loads(void **state) {
    (void)state;
    size_t warm = 0;
    for (int load = 0; load < 50; load++) {
        warm = load == 10 ? memory_in_use() : warm;
        render_a_load(load, is_gpu() ? 20 : 2);
    }
    assert_true(memory_in_use() < warm + warm / 16);
}

static void a_stopped_frame_is_the_frame_of_its_samples(void **state) {
    (void)state;
    sem_t started;
    TesseraFrame *frame = start_endless(endless, &started);
    assert_false(tessera_frame_poll(frame, 0));
    tessera_frame_stop(frame);
    const Image stopped = frames_layer(frame, TESSERA_LAYER_COLOR);
    const TesseraFrameInfo *info = tessera_frame_info(frame);
    assert_int_equal(info->stopped, TESSERA_STOPPED_BY_CALLER);
    Image whole = frames_render(view, (TesseraFrameDesc){.spp = info->spp, .no_denoise = true});
    assert_near(frames_worst_difference(whole, stopped, 0, 0), 0, 0);
    image_free(&whole);
    tessera_frame_release(frame);
}

static void cancelled_frames_fail_whether_running_or_queued(void **state) {
    (void)state;
    TesseraFrame *frames[IN_FLIGHT];
    sem_t started;
    frames[0] = start_endless(endless, &started);
    for (int i = 1; i < IN_FLIGHT; i++) {
        frames[i] = frames_submit(view, endless);
    }
    tessera_frame_cancel(frames[IN_FLIGHT - 1]);
    assert_true(tessera_frame_poll(frames[IN_FLIGHT - 1], 0));
    for (int i = IN_FLIGHT - 1; i >= 0; i--) {
        tessera_frame_cancel(frames[i]);
    }
    for (int i = 0; i < IN_FLIGHT; i++) {
        Error error;
        TesseraPixels pixels;
        assert_false(tessera_frame_pixels(frames[i], TESSERA_LAYER_COLOR, &pixels, &error));
        assert_int_equal(error.status, TESSERA_CANCELLED);
        tessera_frame_release(frames[i]);
    }
}

static void a_time_limit_belongs_to_its_own_frame(void **state) {
    (void)state;
    TesseraFrame *cut = frames_submit(view, (TesseraFrameDesc){.spp = 64, .time_limit = 1e-9});
    assert_true(tessera_frame_wait(cut, NULL));
    TesseraFrame *whole = frames_submit(view, (TesseraFrameDesc){.spp = 4, .time_limit = 1e6});
    assert_true(tessera_frame_wait(whole, NULL));
    assert_int_equal(tessera_frame_info(cut)->spp, 1);
    assert_int_equal(tessera_frame_info(cut)->stopped, TESSERA_STOPPED_BY_TIME_LIMIT);
    assert_int_equal(tessera_frame_info(whole)->spp, 4);
    assert_int_equal(tessera_frame_info(whole)->stopped, TESSERA_NOT_STOPPED);
    tessera_frame_release(cut);
    tessera_frame_release(whole);
}

static void layers_can_stay_on_the_device(void **state) {
    (void)state;
    TesseraFrameDesc desc = {.spp = 2, .layers = TESSERA_LAYER_BIT(TESSERA_LAYER_DEPTH)};
    TesseraFrame *copied = frames_submit(view, desc);
    desc.device_only = true;
    TesseraFrame *kept = frames_submit(view, desc);
    TesseraPixels pixels;
    Error error;
    assert_succeeds(tessera_frame_device_pixels(kept, TESSERA_LAYER_DEPTH, &pixels, &error),
                    &error);
    assert_int_equal(pixels.device_index, is_gpu() ? 0 : -1);
    assert_int_equal((uintptr_t)pixels.values % 256, 0);
    for (TesseraLayer layer = TESSERA_LAYER_COLOR; layer <= TESSERA_LAYER_DEPTH; layer++) {
        const Image image = frames_layer(copied, layer);
        assert_true(*image_pixel(&image, image.width / 2, image.height / 2) > 0);
        assert_near(frames_worst_difference(image, frames_layer(kept, layer), 0, 0), 0, 0);
    }
    assert_false(tessera_frame_pixels(kept, TESSERA_LAYER_NORMAL, &pixels, &error));
    assert_string_equal(error.field, "layers");
    tessera_frame_release(copied);
    tessera_frame_release(kept);
}

static void two_frames_cannot_share_a_checkpoint(void **state) {
    (void)state;
    TesseraFrameDesc desc = endless;
    desc.checkpoint = scratch_path("shared.film");
    sem_t started;
    TesseraFrame *first = start_endless(desc, &started);
    TesseraFrame *second = frames_submit(view, desc);
    Error error;
    assert_false(tessera_frame_wait(second, &error));
    assert_contains(error.message, "another render is using this checkpoint");
    tessera_frame_release(second);
    tessera_frame_release(first);

    desc.spp = 1;
    TesseraFrame *later = frames_submit(view, desc);
    assert_succeeds(tessera_frame_wait(later, &error), &error);
    assert_true(tessera_frame_info(later)->resumed_spp >= 1);
    assert_int_equal(access(scratch_path("shared.film.lock"), F_OK), -1);
    tessera_frame_release(later);
}

static void a_checkpoint_that_cannot_be_saved_costs_no_picture(void **state) {
    (void)state;
    TesseraFrameDesc desc = endless;
    desc.checkpoint = scratch_path("blocked.film");
    sem_t started;
    TesseraFrame *frame = start_endless(desc, &started);
    assert_int_equal(mkdir(desc.checkpoint, 0700), 0);
    tessera_frame_stop(frame);
    const Image image = frames_layer(frame, TESSERA_LAYER_COLOR);
    assert_true(*image_pixel(&image, image.width / 2, image.height / 2) >= 0);
    assert_contains(tessera_frame_info(frame)->checkpoint_failure->message, "blocked.film");
    assert_int_equal(rmdir(desc.checkpoint), 0);
    tessera_frame_release(frame);
}

static void a_frame_of_background_alone_is_blank(void **state) {
    (void)state;
    static const char *const scenes[] = {
        "WorldBegin LightSource \"infinite\" Translate 0 0 -3 Shape \"sphere\"",
        "WorldBegin LightSource \"infinite\" Translate 0 0 3 Shape \"sphere\"",
        "WorldBegin AreaLightSource \"diffuse\" Translate 0 0 3 Shape \"sphere\"",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        TesseraView *ball =
            frames_view(context, scratch_write_text("ball.pbrt", scenes[i]), 16, 16);
        for (int mode = 0; mode < 3; mode++) {
            TesseraFrame *frame = frames_submit(
                ball,
                (TesseraFrameDesc){.spp = 2, .no_denoise = mode > 0, .transparent = mode > 1});
            assert_true(tessera_frame_wait(frame, NULL));
            assert_int_equal(tessera_frame_info(frame)->is_blank, i == 0);
            tessera_frame_release(frame);
        }
        tessera_view_release(ball);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_first_frame_of_a_size_allocates),
        cmocka_unit_test(frames_in_flight_are_those_rendered_alone),
        cmocka_unit_test(memory_stays_flat_over_many_loads),
        cmocka_unit_test(a_stopped_frame_is_the_frame_of_its_samples),
        cmocka_unit_test(cancelled_frames_fail_whether_running_or_queued),
        cmocka_unit_test(a_time_limit_belongs_to_its_own_frame),
        cmocka_unit_test(layers_can_stay_on_the_device),
        cmocka_unit_test(two_frames_cannot_share_a_checkpoint),
        cmocka_unit_test(a_checkpoint_that_cannot_be_saved_costs_no_picture),
        cmocka_unit_test(a_frame_of_background_alone_is_blank),
    };
    kind = frames_device(argc, argv);
    if (is_gpu() && frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    context = frames_context(kind);
    view = frames_view(context, frames_bundled("cornell-box.pbrt"), is_gpu() ? 400 : 32,
                       is_gpu() ? 300 : 24);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tessera_view_release(view);
    tessera_context_release(context);
    return failures;
}
