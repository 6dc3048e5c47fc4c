#include "render/fingerprint.h"

#include "base/digest.h"

/* By value, not by the bytes of structs, whose layout is free to change. */
static uint64_t digest_floats(uint64_t digest, const float *values, size_t count) {
    return digest_add(digest, values, count * sizeof *values);
}

static uint64_t digest_frame(uint64_t digest, const FrameJob *job) {
    const Rect area = frame_job_film_area(job);
    const int64_t values[] = {
        job->width,
        job->height,
        area.x,
        area.y,
        area.width,
        area.height,
        job->trace.seed,
        job->trace.sampler,
        job->trace.max_depth,
        job->trace.transparent,
    };
    return digest_floats(digest_add(digest, values, sizeof values), &job->trace.indirect_clamp, 1);
}

static uint64_t digest_camera(uint64_t digest, const SceneCamera *camera) {
    _Static_assert(sizeof camera->to_world == 12 * sizeof(float), "three rows of four, unpadded");
    const float values[] = {(float)camera->projection, camera->fov, camera->vertical_fov ? 1 : 0,
                            camera->lens_radius, camera->focal_distance};
    digest = digest_add(digest, &camera->to_world, sizeof camera->to_world);
    digest =
        digest_floats(digest, camera->window, camera->has_window ? COUNT_OF(camera->window) : 0);
    return digest_floats(digest, values, COUNT_OF(values));
}

/* A map's own content is among the files. */
static uint64_t digest_surroundings(uint64_t digest, const RenderOptions *options) {
    const StagingOptions *staging = &options->staging;
    const float values[] = {
        options->environment ? 1 : 0,
        staging->has_sky ? staging->sky : -1,
        staging->environment_rotation,
        staging->environment_scale > 0 ? staging->environment_scale : 1,
        staging->ground ? 1 : 0,
    };
    digest = digest_floats(digest, values, COUNT_OF(values));
    return staging->up == UP_FROM_FILE ? digest
                                       : digest_add(digest, &staging->up, sizeof staging->up);
}

Fingerprint fingerprint_of(const Render *render) {
    uint64_t options = digest_frame(0, &render->job);
    options = digest_camera(options, &render->loaded.staging.camera);
    options = digest_surroundings(options, &render->options);
    return (Fingerprint){
        .files = render->files_digest, .options = options, .format_1_files = render->files_digest};
}
