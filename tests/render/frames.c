#include "frames.h"

#include <stdio.h>

#include "bench/sweep.h"

bool frames_lack_gpu(void) {
    DeviceInfo devices[2];
    const bool lacks = backend_list_devices(devices, COUNT_OF(devices)) < 2;
    if (lacks) {
        printf("Skipped: there is no GPU.\n");
    }
    return lacks;
}

void frames_open(Render *render, const char *scene, DeviceKind device) {
    static char path[4096];
    (void)snprintf(path, sizeof path, "%s/scenes/%s", TESSERA_SOURCE_DIR, scene);
    /* Naming streams gets them hardware queues of their own, so that they really race. */
    const RenderOptions options = {.device = {device, 0}, .schedule.streams = 8, .quiet = true};
    Error error;
    assert_succeeds(render_open(render, path, &options, &error), &error);
}

FrameJob frames_job(const Render *render, int width, int height, uint32_t spp) {
    SceneSettings settings = render->loaded.scene.settings;
    settings.width = width;
    settings.height = height;
    FrameJob job = render->job;
    job.trace.camera = trace_settings_make(&settings, &render->loaded.staging.camera).camera;
    job.width = width;
    job.height = height;
    job.crop = (Rect){0, 0, width, height};
    job.spp = spp;
    job.denoise = false;
    return job;
}

const FrameResult *frames_render(const Render *render, const FrameJob *job, Schedule schedule,
                                 const uint32_t *pass_ends) {
    Error error;
    assert_succeeds(backend_begin_frame(render->backend, job, &schedule, &error), &error);
    uint32_t done = 0;
    for (; pass_ends && *pass_ends; done = *pass_ends++) {
        const Pass pass = {.first_sample = done, .sample_count = *pass_ends - done};
        assert_succeeds(backend_run_pass(render->backend, &pass, &error), &error);
    }
    const Pass last = {done, job->spp - done, .develop_spp = job->spp};
    if (!backend_run_pass(render->backend, &last, &error)) {
        fail_msg("%s, with %s", error.message, schedule_flags(&schedule).text);
    }
    return backend_result(render->backend);
}

Image frames_copy(const Image *image) {
    Image copy;
    Error error;
    assert_succeeds(image_create(image->width, image->height, image->channels, &copy, &error),
                    &error);
    memcpy(copy.values, image->values,
           sizeof(float) * image->width * image->height * image->channels);
    return copy;
}

double frames_worst_difference(const Image *whole, const Image *part, int x, int y) {
    assert_int_equal(whole->channels, part->channels);
    const size_t row_length = (size_t)part->width * part->channels;
    double worst = 0;
    for (size_t row = 0; row < (size_t)part->height; row++) {
        const float *expected = whole->values + ((y + row) * whole->width + x) * whole->channels;
        for (size_t i = 0; i < row_length; i++) {
            const double value = part->values[row * row_length + i];
            const double difference = fabs(value - expected[i]) / (fabsf(expected[i]) + 0.01);
            worst = difference > worst || isnan(difference) ? difference : worst;
        }
    }
    return worst;
}
