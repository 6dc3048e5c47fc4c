/* The schedule never shows in the picture. Runs on the device and scene that its arguments name. */
#include "api/context.h"
#include "api/view.h"
#include "device/frame_state.h"
#include "device/schedule.h"
#include "device/upload.h"
#include "frames.h"
#include "pipeline/view_job.h"

#define FILTER_TOLERANCE 2e-3

enum {
    WIDTH = 75,
    HEIGHT = 41,
    SPP = 5,
    KIBIBYTE = 1024,
};

static TesseraContext *context;
static Device *device;
static const char *scene_name;

/* The latest job's view, and the latest frame. */
static TesseraView *view;
static FrameState frame;

static const TesseraSchedule usual;
static const TesseraSchedule schedules[] = {
    {.tile_width = 16, 16, .streams = 8, .threads = 3},
    {.tile_width = 37, 37, .streams = 3, .block = 64, .threads = 2},
    {.tile_width = 128, 16, .streams = 2, .block = 32, .no_overlap = true},
    {.tile_width = 4096, 4096, .streams = 1, .block = 256, .threads = 7},
    {.tile_width = 16, 32, 5, .launch = TESSERA_LAUNCH_THREADS, .high_filter_priority = true},
    {.tile_width = 32, 16, .streams = 4, .launch = TESSERA_LAUNCH_DEVICE},
    {.launch = TESSERA_LAUNCH_DEVICE, .no_overlap = true},
};

static FrameJob job_for(const char *path, int width, int height, TesseraFrameDesc desc) {
    tessera_view_release(view);
    view = frames_view(context, path, width, height);
    FrameJob job;
    Error error;
    assert_succeeds(view_job_make(&view->view, &desc, &job, &error), &error);
    return job;
}

static FrameJob raw_job(int width, int height, uint32_t spp) {
    return job_for(frames_bundled(scene_name), width, height,
                   (TesseraFrameDesc){.spp = spp, .no_denoise = true});
}

static bool begin(const FrameJob *job, const TesseraSchedule *schedule, Error *error) {
    SceneView scene;
    frame_state_free(&frame);
    return device_upload(device, &view->view.placed, &scene, error) &&
           frame_state_begin(&frame, device, &scene, job, schedule, error);
}

static Image layer(TesseraLayer which) {
    return (Image){frame.job.crop.width, frame.job.crop.height,
                   frame_job_layer_channels(&frame.job, which),
                   frame_state_layer(&frame, which, true)};
}

/* `pass_ends` lists the spp after each pass but the last, and ends with 0. It may be NULL. */
static Image render(const FrameJob *job, const TesseraSchedule *schedule,
                    const uint32_t *pass_ends) {
    Error error;
    assert_succeeds(begin(job, schedule, &error), &error);
    uint32_t done = 0;
    for (; pass_ends && *pass_ends; done = *pass_ends++) {
        const Pass pass = {.first_sample = done, .sample_count = *pass_ends - done};
        assert_succeeds(frame_state_run_pass(&frame, &pass, &error), &error);
    }
    const Pass last = {done, job->spp - done, .develop_spp = job->spp};
    assert_succeeds(frame_state_run_pass(&frame, &last, &error), &error);
    return layer(TESSERA_LAYER_COLOR);
}

static Image plain_image(const FrameJob *job) {
    const Image image = frames_copy(render(job, &usual, NULL));
    const size_t half = image_value_count(&image) / 2;
    assert_memory_not_equal(image.values, image.values + half, half * sizeof(float));
    return image;
}

static void assert_matches(Image whole, const FrameJob *job, Image part) {
    assert_near(frames_worst_difference(whole, part, job->crop.x, job->crop.y), 0,
                job->denoise ? FILTER_TOLERANCE : 0);
}

static void raw_image_ignores_the_schedule(void **state) {
    (void)state;
    FrameJob job = raw_job(WIDTH, HEIGHT, SPP);
    for (SamplerKind sampler = SAMPLER_SOBOL; sampler <= SAMPLER_INDEPENDENT; sampler++) {
        job.trace.sampler = sampler;
        Image whole = plain_image(&job);
        const int64_t rays = frame.tally.counts.rays;
        assert_true(rays >= (int64_t)WIDTH * HEIGHT * SPP);
        for (size_t i = 0; i < COUNT_OF(schedules); i++) {
            assert_matches(whole, &job, render(&job, &schedules[i], NULL));
            assert_int_equal(frame.tally.counts.rays, rays);
        }
        image_free(&whole);
    }
}

static void raw_image_ignores_passes_and_crops(void **state) {
    (void)state;
    static const uint32_t splits[][4] = {{1}, {2, 3}, {1, 4, SPP}};
    FrameJob job = raw_job(WIDTH, HEIGHT, SPP);
    Image whole = plain_image(&job);
    for (size_t i = 0; i < COUNT_OF(schedules); i++) {
        job.crop = (Rect){9 * (int)i, 3 * (int)i, WIDTH - 10 * (int)i, HEIGHT - 6 * (int)i};
        assert_matches(whole, &job, render(&job, &schedules[i], splits[i % COUNT_OF(splits)]));
    }
    image_free(&whole);
}

/* Several patches across on the GPU, where they are cheap; two on the CPU. */
static FrameJob denoised_job(void) {
    FrameJob job = device_is_host(device)
                       ? raw_job(SCHEDULE_CPU_PATCH + 20, 12, 2)
                       : raw_job(2 * SCHEDULE_GPU_PATCH + 20, SCHEDULE_GPU_PATCH + 20, SPP);
    job.denoise = true;
    job.silhouette = (Silhouette){.bounds = job.crop};
    return job;
}

static void denoised_image_ignores_schedules_and_crops(void **state) {
    (void)state;
    FrameJob job = denoised_job();
    Image whole = plain_image(&job);
    for (size_t i = 0; i < (device_is_host(device) ? 1 : COUNT_OF(schedules)); i++) {
        assert_matches(whole, &job, render(&job, &schedules[i], NULL));
    }
    job.crop = (Rect){job.width / 2 + 1, 5, job.width / 3, job.height / 2};
    const uint32_t developed_apart[] = {job.spp, 0};
    assert_matches(whole, &job, render(&job, &schedules[1], developed_apart));
    image_free(&whole);
}

static int count_spans(TesseraStage stage) {
    int count = 0;
    for (size_t i = 0; i < frame.span_count; i++) {
        count += frame.spans[i].stage == stage;
    }
    return count;
}

static void filter_starts_after_its_halo_is_traced(void **state) {
    (void)state;
    const FrameJob job = denoised_job();
    const int side = device_is_host(device) ? 16 : 64;
    const int core = device_is_host(device) ? SCHEDULE_CPU_PATCH : SCHEDULE_GPU_PATCH;
    render(&job, &(TesseraSchedule){.tile_width = side, side, .threads = 1}, NULL);
    const TileGrid tiles = tile_grid_make(job.crop, side, side);
    const TileGrid patches = tile_grid_make(job.crop, core, core);
    const TesseraSpan *end = frame.spans + frame.span_count;
    for (const TesseraSpan *filter = frame.spans; filter < end; filter++) {
        for (const TesseraSpan *span = frame.spans; span < end; span++) {
            if (filter->stage == TESSERA_STAGE_FILTER && span->stage == TESSERA_STAGE_TRACE &&
                rect_intersect(rect_grow(tile_grid_rect(&patches, filter->tile), DENOISE_HALO),
                               tile_grid_rect(&tiles, span->tile))
                        .width > 0) {
                assert_true(span->end <= filter->start);
            }
        }
    }
    assert_int_equal(count_spans(TESSERA_STAGE_FILTER), tile_grid_count(&patches));
}

static FrameJob small_ball_job(const char *camera_and_filter, bool transparent) {
    Error error;
    char *text = string_format(&error,
                               "LookAt 0 0 -8  1 0.3 0  0 1 0\n%s\nWorldBegin\nLightSource "
                               "\"infinite\" \"rgb L\" [1 1 1]\n"
                               "Shape \"sphere\" \"float radius\" 0.3\n",
                               camera_and_filter);
    const int width = 8 + (device_is_host(device) ? SCHEDULE_CPU_PATCH : SCHEDULE_GPU_PATCH);
    const int height = device_is_host(device) ? 40 : 200;
    /* An odd count of samples, whose weights cannot cancel. */
    const FrameJob job = job_for(scratch_write_text("ball.pbrt", text), width, height,
                                 (TesseraFrameDesc){.spp = 5, .transparent = transparent});
    free(text);
    return job;
}

static void skipping_the_background_changes_no_pixel(void **state) {
    (void)state;
    static const char *const set_ups[] = {
        "Camera \"perspective\" \"float fov\" 20",
        "Camera \"orthographic\" PixelFilter \"box\" \"float xradius\" 6",
        "Camera \"perspective\" \"float fov\" 20 PixelFilter \"sinc\"",
    };
    static const uint32_t two_passes[] = {1, 0};
    for (size_t i = 0; i < 2 * COUNT_OF(set_ups); i++) {
        FrameJob job = small_ball_job(set_ups[i / 2], i % 2);
        job.layers = TESSERA_LAYER_BIT(TESSERA_LAYER_RAW);
        FrameJob unskipped = job;
        unskipped.silhouette = (Silhouette){.bounds = job.crop};
        Image whole = plain_image(&unskipped);
        Image raw = frames_copy(layer(TESSERA_LAYER_RAW));
        const int windows = count_spans(TESSERA_STAGE_FILTER);
        const int64_t rays = frame.tally.counts.rays;

        assert_matches(whole, &job, render(&job, &schedules[i], two_passes));
        assert_near(frames_worst_difference(raw, layer(TESSERA_LAYER_RAW), 0, 0), 0, 0);
        assert_in_range(count_spans(TESSERA_STAGE_FILTER), 1, windows - 1);
        assert_true(frame.tally.counts.rays < rays);
        image_free(&whole);
        image_free(&raw);
    }
}

/* Balls along a diagonal, whose silhouette is mostly gaps. */
static void check_skipping_gaps(TesseraFrameDesc desc) {
    const char *path = scratch_write_text(
        "balls.pbrt", "LookAt 0 0 -20 0 0 0 0 1 0 Camera \"perspective\" \"float fov\" 30\n"
                      "WorldBegin LightSource \"infinite\"\n"
                      "Translate -6 -4 0 Shape \"sphere\" Translate 6 4 0 Shape \"sphere\"\n"
                      "Translate 6 4 0 Shape \"sphere\" Translate -11 -1 0 Shape \"sphere\"\n");
    const FrameJob job = job_for(path, 150, 100, desc);
    FrameJob unskipped = job;
    unskipped.silhouette = (Silhouette){.bounds = job.silhouette.bounds};
    Image whole = plain_image(&unskipped);
    const int64_t rays = frame.tally.counts.rays;
    static const uint32_t two_passes[] = {1, 0};
    for (size_t i = 0; i < COUNT_OF(schedules); i++) {
        assert_matches(whole, &job, render(&job, &schedules[i], two_passes));
        assert_in_range(frame.tally.counts.rays, 1, rays / 2);
    }
    image_free(&whole);
}

static void skipping_gaps_changes_no_bit(void **state) {
    (void)state;
    check_skipping_gaps((TesseraFrameDesc){.spp = 3, .transparent = true, .no_denoise = true});
    check_skipping_gaps((TesseraFrameDesc){.spp = 20, .no_denoise = true});
}

static void film_survives_the_trip_through_the_host(void **state) {
    (void)state;
    FrameJob job = raw_job(WIDTH, HEIGHT, SPP);
    job.layers =
        TESSERA_LAYER_BIT(TESSERA_LAYER_RAW) | TESSERA_LAYER_BIT(TESSERA_LAYER_GUIDE_NORMAL);
    Image whole = plain_image(&job);
    Image normal = frames_copy(layer(TESSERA_LAYER_GUIDE_NORMAL));
    Film film;
    Error error;
    assert_succeeds(host_film_create(job.crop, FILM_GUIDES, &film, &error), &error);
    assert_succeeds(frame_state_read_film(&frame, &film, &error), &error);

    const Pass develop = {.first_sample = SPP, .develop_spp = SPP};
    assert_succeeds(begin(&job, &schedules[0], &error) &&
                        frame_state_write_film(&frame, &film, &error) &&
                        frame_state_run_pass(&frame, &develop, &error),
                    &error);
    assert_matches(whole, &job, layer(TESSERA_LAYER_COLOR));
    assert_matches(whole, &job, layer(TESSERA_LAYER_RAW));
    assert_matches(normal, &job, layer(TESSERA_LAYER_GUIDE_NORMAL));
    assert_int_equal(frame.tally.counts.rays, 0);
    host_film_free(&film);
    image_free(&normal);
    image_free(&whole);
}

/* More launches than a stream has counters, and than one parent kernel takes. */
static void thousands_of_tiles_give_the_same_image(void **state) {
    (void)state;
    const FrameJob job = raw_job(800, 720, 1);
    Image whole = plain_image(&job);
    for (TesseraLaunchMode launch = 0; launch <= TESSERA_LAUNCH_DEVICE; launch++) {
        const TesseraSchedule schedule = {.tile_width = 16, 16, .streams = 2, .launch = launch};
        assert_matches(whole, &job, render(&job, &schedule, NULL));
    }
    image_free(&whole);
}

/* Shared memory decides the block, and how many paths a thread carries. */
static void launch_shapes_of_smaller_cards_give_the_same_image(void **state) {
    (void)state;
    static const struct {
        const char *name;
        size_t kibibytes;
    } cards[] = {{"This card", 0}, {"A100", 163}, {"RTX 4090", 99}, {"T4", 64}};
    const FrameJob job = raw_job(1024, 1024, 64);
    Image whole = plain_image(&job);
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        device->shared_memory_cap = cards[i].kibibytes * KIBIBYTE;
        assert_matches(whole, &job, render(&job, &usual, NULL));
        assert_int_equal(frame.spans[0].stage, TESSERA_STAGE_TRACE);
        print_message("%s: blocks of %d, traced in %.1f ms\n", cards[i].name, frame.schedule.block,
                      1e3 * (frame.spans[0].end - frame.spans[0].start));
    }
    assert_true(frame.schedule.block < 512);
    device->shared_memory_cap = 0;
    image_free(&whole);
}

static void frame_that_does_not_fit_says_by_how_much(void **state) {
    (void)state;
    FrameJob job = raw_job(WIDTH, HEIGHT, 1);
    job.width = job.height = 32768;
    job.crop = (Rect){0, 0, job.width, job.height};
    job.keep_guides = true;
    if (film_bytes_for(job.crop, FILM_GUIDES) < device->info.memory_bytes) {
        skip();
    }
    Error error;
    assert_false(begin(&job, &usual, &error));
    assert_int_equal(error.status, STATUS_SYSTEM);
    assert_true(error.out_of_memory);
    assert_contains(error.message, "the frame needs");
    assert_contains(error.message, "MiB are free");

    job = raw_job(WIDTH, HEIGHT, 1);
    Image after = plain_image(&job);
    image_free(&after);
}

static size_t work_bytes_at(uint32_t spp) {
    FrameJob job = raw_job(1920, 1080, spp);
    job.denoise = true;
    Error error;
    assert_succeeds(begin(&job, &usual, &error), &error);
    return frame.work_bytes + film_bytes(&frame.film);
}

static void device_memory_ignores_spp(void **state) {
    (void)state;
    const size_t bytes = work_bytes_at(1);
    assert_true(bytes > (size_t)1920 * 1080 * sizeof(FilmLight));
    assert_int_equal(work_bytes_at(4096), bytes);
}

int main(int argc, char **argv) {
    const struct CMUnitTest both[] = {
        cmocka_unit_test(raw_image_ignores_the_schedule),
        cmocka_unit_test(raw_image_ignores_passes_and_crops),
        cmocka_unit_test(denoised_image_ignores_schedules_and_crops),
        cmocka_unit_test(filter_starts_after_its_halo_is_traced),
        cmocka_unit_test(skipping_the_background_changes_no_pixel),
        cmocka_unit_test(skipping_gaps_changes_no_bit),
        cmocka_unit_test(film_survives_the_trip_through_the_host),
    };
    const struct CMUnitTest gpu[] = {
        cmocka_unit_test(device_memory_ignores_spp),
        cmocka_unit_test(thousands_of_tiles_give_the_same_image),
        cmocka_unit_test(launch_shapes_of_smaller_cards_give_the_same_image),
        cmocka_unit_test(frame_that_does_not_fit_says_by_how_much),
    };
    const TesseraDeviceKind kind = frames_device(argc, argv);
    if (kind == TESSERA_DEVICE_CUDA && frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    scene_name = argc > 2 ? argv[2] : "cornell-box.pbrt";
    context = frames_context(kind);
    device = context_device(context, &(Error){0});
    workers_enter(context->workers);
    int failures = cmocka_run_group_tests(both, NULL, NULL);
    failures += device_is_host(device) ? 0 : cmocka_run_group_tests(gpu, NULL, NULL);
    workers_enter(NULL);
    frame_state_free(&frame);
    tessera_view_release(view);
    tessera_context_release(context);
    return failures != 0;
}
