/* The schedule never shows in the picture. Runs on the device and scene that its arguments name. */
#include "device/tile_grid.h"
#include "film/host_film.h"
#include "frames.h"

#define FILTER_TOLERANCE 2e-3

enum {
    WIDTH = 75,
    HEIGHT = 41,
    SPP = 5
};

static Render render;

static const Schedule schedules[] = {
    {.tile_width = 16, 16, .streams = 8, .threads = 3},
    {.tile_width = 37, 37, .streams = 3, .block = 64, .threads = 2},
    {.tile_width = 128, 16, .streams = 2, .block = 32, .no_overlap = true},
    {.tile_width = 4096, 4096, .streams = 1, .block = 256, .threads = 7},
    {.tile_width = 16, 32, .streams = 5, .launch = LAUNCH_THREADS, .high_filter_priority = true},
    {.tile_width = 32, 16, .streams = 4, .launch = LAUNCH_DEVICE},
    {.tile_width = 0, 0, .launch = LAUNCH_DEVICE, .no_overlap = true},
};

static bool is_gpu(void) {
    return render.device.kind == DEVICE_CUDA;
}

static Image plain_image(const FrameJob *job) {
    const Image image = frames_copy(&frames_render(&render, job, (Schedule){0}, NULL)->colour);
    const float *values = image.values;
    const size_t count = (size_t)image.width * image.height * image.channels;
    assert_memory_not_equal(values, values + count / 2, count / 2 * sizeof *values);
    return image;
}

static void assert_matches(const Image *whole, const FrameJob *job, const FrameResult *frame) {
    assert_near(frames_worst_difference(whole, &frame->colour, job->crop.x, job->crop.y), 0,
                job->denoise ? FILTER_TOLERANCE : 0);
}

static void raw_image_ignores_the_schedule(void **state) {
    (void)state;
    for (SamplerKind sampler = SAMPLER_SOBOL; sampler <= SAMPLER_INDEPENDENT; sampler++) {
        FrameJob job = frames_job(&render, WIDTH, HEIGHT, SPP);
        job.trace.sampler = sampler;
        Image whole = plain_image(&job);
        const uint64_t rays = backend_result(render.backend)->rays;
        assert_true(rays >= (uint64_t)WIDTH * HEIGHT * SPP);
        for (size_t i = 0; i < COUNT_OF(schedules); i++) {
            const FrameResult *frame = frames_render(&render, &job, schedules[i], NULL);
            assert_matches(&whole, &job, frame);
            assert_int_equal(frame->rays, rays);
        }
        image_free(&whole);
    }
}

static void raw_image_ignores_passes_and_crops(void **state) {
    (void)state;
    static const uint32_t splits[][4] = {{1}, {2, 3}, {1, 4, SPP}};
    FrameJob job = frames_job(&render, WIDTH, HEIGHT, SPP);
    Image whole = plain_image(&job);
    for (size_t i = 0; i < COUNT_OF(schedules); i++) {
        job.crop = (Rect){9 * (int)i, 3 * (int)i, WIDTH - 10 * (int)i, HEIGHT - 6 * (int)i};
        assert_matches(&whole, &job,
                       frames_render(&render, &job, schedules[i], splits[i % COUNT_OF(splits)]));
    }
    image_free(&whole);
}

/* Several patches across on the GPU, where they are cheap; two on the CPU. */
static FrameJob denoised_job(void) {
    FrameJob job = is_gpu() ? frames_job(&render, 640, 400, SPP) : frames_job(&render, 100, 24, 2);
    job.denoise = true;
    return job;
}

static void denoised_image_ignores_schedules_and_crops(void **state) {
    (void)state;
    FrameJob job = denoised_job();
    Image whole = plain_image(&job);
    for (size_t i = 0; i < (is_gpu() ? COUNT_OF(schedules) : 1); i++) {
        assert_matches(&whole, &job, frames_render(&render, &job, schedules[i], NULL));
    }
    job.crop = (Rect){job.width / 2 + 1, 5, job.width / 3, job.height / 2};
    const uint32_t developed_apart[] = {job.spp, 0};
    assert_matches(&whole, &job, frames_render(&render, &job, schedules[1], developed_apart));
    image_free(&whole);
}

static void filter_starts_after_its_halo_is_traced(void **state) {
    (void)state;
    const FrameJob job = denoised_job();
    const int side = is_gpu() ? 32 : 16;
    const int core = is_gpu() ? 192 : 64;
    const FrameResult *frame =
        frames_render(&render, &job, (Schedule){.tile_width = side, side, .threads = 1}, NULL);
    const TileGrid tiles = tile_grid_make(job.crop, side, side);
    const TileGrid patches = tile_grid_make(job.crop, core, core);
    int filtered = 0;
    for (const Span *filter = frame->spans; filter < frame->spans + frame->span_count; filter++) {
        if (filter->stage != STAGE_FILTER) {
            continue;
        }
        filtered++;
        const Rect reach = rect_grow(tile_grid_rect(&patches, filter->tile), 32);
        for (const Span *span = frame->spans; span < frame->spans + frame->span_count; span++) {
            if (span->stage == STAGE_TRACE &&
                rect_intersect(reach, tile_grid_rect(&tiles, span->tile)).width > 0) {
                assert_true(span->end <= filter->start);
            }
        }
    }
    assert_int_equal(filtered, tile_grid_count(&patches));
}

static void film_survives_the_trip_through_the_host(void **state) {
    (void)state;
    FrameJob job = frames_job(&render, WIDTH, HEIGHT, SPP);
    job.layers = 31U << TESSERA_LAYER_RAW;
    Image whole = plain_image(&job);
    Image normal = frames_copy(&backend_result(render.backend)->normal);
    Film film;
    Error error;
    assert_succeeds(host_film_create(job.crop, true, &film, &error), &error);
    assert_succeeds(backend_read_film(render.backend, &film, &error), &error);

    const Pass develop = {.first_sample = SPP, .develop_spp = SPP};
    assert_succeeds(backend_begin_frame(render.backend, &job, &schedules[0], &error) &&
                        backend_write_film(render.backend, &film, &error) &&
                        backend_run_pass(render.backend, &develop, &error),
                    &error);
    const FrameResult *frame = backend_result(render.backend);
    assert_matches(&whole, &job, frame);
    assert_near(frames_worst_difference(&whole, &frame->raw, 0, 0), 0, 0);
    assert_near(frames_worst_difference(&normal, &frame->normal, 0, 0), 0, 0);
    assert_int_equal(frame->rays, 0);
    host_film_free(&film);
    image_free(&normal);
    image_free(&whole);
}

/* More launches than a stream has counters, and than one parent kernel takes. */
static void thousands_of_tiles_give_the_same_image(void **state) {
    (void)state;
    const FrameJob job = frames_job(&render, 800, 720, 1);
    Image whole = plain_image(&job);
    for (LaunchMode launch = LAUNCH_SINGLE; launch <= LAUNCH_DEVICE; launch++) {
        const Schedule schedule = {.tile_width = 16, 16, .streams = 2, .launch = launch};
        assert_matches(&whole, &job, frames_render(&render, &job, schedule, NULL));
    }
    image_free(&whole);
}

static void frame_that_does_not_fit_says_by_how_much(void **state) {
    (void)state;
    FrameJob job = frames_job(&render, 32768, 32768, 1);
    job.keep_guides = true;
    if (rect_pixels(job.crop) * (sizeof(FilmLight) + sizeof(FilmGuides)) <
        render.device.memory_bytes) {
        skip();
    }
    Error error;
    assert_false(backend_begin_frame(render.backend, &job, &(Schedule){0}, &error));
    assert_int_equal(error.status, STATUS_SYSTEM);
    assert_contains(error.message, "the frame needs");
    assert_contains(error.message, "MiB are free");

    job = frames_job(&render, WIDTH, HEIGHT, 1);
    Image after = plain_image(&job);
    image_free(&after);
}

static size_t device_bytes_at(uint32_t spp) {
    FrameJob job = frames_job(&render, 1920, 1080, spp);
    job.denoise = true;
    Error error;
    assert_succeeds(backend_begin_frame(render.backend, &job, &(Schedule){0}, &error), &error);
    const size_t bytes = backend_result(render.backend)->peak_device_bytes;
    backend_end_frame(render.backend);
    return bytes;
}

static void device_memory_ignores_spp(void **state) {
    (void)state;
    const size_t bytes = device_bytes_at(1);
    assert_true(bytes > (size_t)1920 * 1080 * sizeof(FilmLight));
    assert_int_equal(device_bytes_at(4096), bytes);
}

int main(int argc, char **argv) {
    const struct CMUnitTest both[] = {
        cmocka_unit_test(raw_image_ignores_the_schedule),
        cmocka_unit_test(raw_image_ignores_passes_and_crops),
        cmocka_unit_test(denoised_image_ignores_schedules_and_crops),
        cmocka_unit_test(filter_starts_after_its_halo_is_traced),
        cmocka_unit_test(film_survives_the_trip_through_the_host),
    };
    const struct CMUnitTest gpu[] = {
        cmocka_unit_test(device_memory_ignores_spp),
        cmocka_unit_test(thousands_of_tiles_give_the_same_image),
        cmocka_unit_test(frame_that_does_not_fit_says_by_how_much),
    };
    const DeviceKind device = argc > 1 && strcmp(argv[1], "cuda") == 0 ? DEVICE_CUDA : DEVICE_CPU;
    if (device == DEVICE_CUDA && frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    frames_open(&render, argc > 2 ? argv[2] : "cornell-box.pbrt", device);
    int failures = cmocka_run_group_tests(both, NULL, NULL);
    failures += is_gpu() ? cmocka_run_group_tests(gpu, NULL, NULL) : 0;
    render_close(&render);
    return failures != 0;
}
