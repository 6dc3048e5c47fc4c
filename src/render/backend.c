#include "device/backend.h"

#include "base/clock.h"
#include "base/thread.h"
#include "device/upload.h"
#include "pipeline/pipeline.h"

struct Backend {
    Workers *workers;
    Pipeline *pipeline;
    SceneView scene;
    size_t scene_bytes;
    FrameState state;
    FrameResult result;
};

Backend *backend_open(DeviceChoice choice, const Schedule *schedule, bool will_denoise,
                      Error *error) {
    Backend *backend = memory_zeroed(1, sizeof *backend, error);
    const int threads = schedule->threads ? schedule->threads : 2 * thread_core_count();
    if (backend && (backend->workers = workers_create(threads, error))) {
        const PipelineOptions options = {choice.kind, choice.index,     *schedule, will_denoise,
                                         0,           backend->workers, threads};
        backend->pipeline = pipeline_create(&options, error);
    }
    return backend && backend->pipeline ? backend : NULL;
}

bool backend_wait(Backend *backend, DeviceInfo *info, Error *fallback, Error *error) {
    const Device *device = pipeline_device(backend->pipeline, fallback, error);
    if (!device) {
        const Error cause = *error;
        return error_set(error, cause.status, "%s (--device cpu needs no GPU)", cause.message);
    }
    *info = device->info;
    return true;
}

bool backend_load_scene(Backend *backend, const CompiledScene *scene, Error *error) {
    backend->scene_bytes = compiled_scene_placed(scene)->summary.bytes;
    return device_upload(pipeline_started_device(backend->pipeline), compiled_scene_placed(scene),
                         &backend->scene, error);
}

bool backend_begin_frame(Backend *backend, const FrameJob *asked, const Schedule *schedule,
                         Error *error) {
    FrameState *state = &backend->state;
    FrameJob job = *asked;
    job.light_unit = 1;
    job.covered = (Rect){0, 0, job.width, job.height};
    frame_state_free(state);
    if (!frame_state_begin(state, pipeline_started_device(backend->pipeline), &backend->scene, &job,
                           schedule, error)) {
        return false;
    }
    FrameResult *result = &backend->result;
    *result = (FrameResult){.schedule = state->schedule,
                            .tiles = tile_grid_count(&state->plan.tiles),
                            .peak_device_bytes =
                                backend->scene_bytes + film_bytes(&state->film) + state->work_bytes,
                            .spans = state->spans};
    Image *const images[] = {&result->colour, &result->raw,   &result->albedo,
                             &result->normal, &result->depth, &result->variance};
    for (int i = 0; i < (int)COUNT_OF(images); i++) {
        const TesseraLayer layer = i ? TESSERA_LAYER_RAW + i - 1 : TESSERA_LAYER_COLOR;
        *images[i] = (Image){job.crop.width, job.crop.height, frame_job_layer_channels(&job, layer),
                             frame_state_layer(state, layer, true)};
    }
    return true;
}

bool backend_run_pass(Backend *backend, const Pass *pass, Error *error) {
    FrameState *state = &backend->state;
    FrameResult *result = &backend->result;
    const double start = clock_seconds();
    Workers *before = workers_enter(backend->workers);
    const bool succeeded = frame_state_run_pass(state, pass, error);
    workers_enter(before);
    for (size_t i = 0; i < state->span_count; i++) {
        state->spans[i].start += result->seconds;
        state->spans[i].end += result->seconds;
    }
    result->seconds += clock_seconds() - start;
    result->span_count = state->span_count;
    result->launch = state->launch;
    result->rays = state->tally.counts.rays;
    result->discarded_samples = state->tally.counts.discarded_samples;
    return succeeded;
}

const FrameResult *backend_result(const Backend *backend) {
    return &backend->result;
}

bool backend_read_film(Backend *backend, const Film *host, Error *error) {
    return frame_state_read_film(&backend->state, host, error);
}

bool backend_write_film(Backend *backend, const Film *host, Error *error) {
    return frame_state_write_film(&backend->state, host, error);
}

void backend_end_frame(Backend *backend) {
    frame_state_free(&backend->state);
}

void backend_close(Backend *backend) {
    if (backend) {
        frame_state_free(&backend->state);
        pipeline_destroy(backend->pipeline);
        workers_destroy(backend->workers);
        free(backend);
    }
}
