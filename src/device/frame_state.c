#include "device/frame_state.h"

#include <sys/param.h>

enum {
    HUGE_PAGE = 2 << 20
};

const char *stage_name(Stage stage) {
    static const char *const names[STAGE_COUNT] = {"trace", "filter", "develop", "copy"};
    return names[stage];
}

Rect frame_job_film_area(const FrameJob *job) {
    return job->denoise ? denoise_reach(job->crop, job->width, job->height) : job->crop;
}

bool frame_job_has_guides(const FrameJob *job) {
    return job->denoise || job->aov || job->keep_guides;
}

int frame_job_layer_channels(const FrameJob *job, Layer layer) {
    if (layer == LAYER_COLOUR) {
        return job->trace.transparent ? 4 : 3;
    }
    if (!job->aov) {
        return 0;
    }
    return layer == LAYER_DEPTH ? 1 : 3;
}

DevelopTarget frame_state_target(const FrameState *frame, float *images, uint32_t spp) {
    const FrameJob *job = &frame->job;
    DevelopTarget target = {.crop = job->crop,
                            .spp = spp,
                            .depth_scale = job->trace.depth_scale,
                            .transparent = job->trace.transparent};
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        const int channels = frame_job_layer_channels(job, layer);
        target.layers[layer] = channels ? images : NULL;
        images += rect_pixels(job->crop) * channels;
    }
    return target;
}

DenoiseJob frame_state_denoise_job(const FrameState *frame, const Film *film, Rect patch,
                                   uint32_t spp, Rgb *output) {
    return (DenoiseJob){.film = *film,
                        .frame_width = frame->job.width,
                        .frame_height = frame->job.height,
                        .spp = spp,
                        .white = frame->job.white,
                        .area = patch,
                        .output = output,
                        .output_stride = patch.width};
}

static bool create_images(FrameState *frame, Error *error) {
    const FrameJob *job = &frame->job;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        frame->image_bytes +=
            rect_pixels(job->crop) * frame_job_layer_channels(job, layer) * sizeof(float);
    }
    /* Whole pages, so that pinning them catches nothing else. */
    frame->images = memory_aligned(howmany(frame->image_bytes, HUGE_PAGE), HUGE_PAGE, error);
    if (!frame->images) {
        return false;
    }
    FrameResult *result = &frame->result;
    Image *const images[LAYER_COUNT] = {&result->colour, &result->raw,   &result->albedo,
                                        &result->normal, &result->depth, &result->variance};
    const DevelopTarget target = frame_state_target(frame, frame->images, 0);
    for (Layer layer = 0; layer < LAYER_COUNT && target.layers[layer]; layer++) {
        *images[layer] = (Image){job->crop.width, job->crop.height,
                                 frame_job_layer_channels(job, layer), target.layers[layer]};
    }
    return true;
}

bool frame_state_create(FrameState *frame, const FrameJob *job, const Schedule *schedule,
                        const TilePlan *plan, Error *error) {
    const int tiles = tile_grid_count(&plan->tiles);
    const size_t spans = tiles + (size_t)(STAGE_COUNT - 1) * tile_grid_count(&plan->patches);
    *frame = (FrameState){.job = *job, .result = {.schedule = *schedule, .tiles = tiles}};
    frame->result.spans = frame->spans = memory_zeroed(spans, sizeof(Span), error);
    if (!frame->spans || !create_images(frame, error) ||
        !scheduler_create(&frame->scheduler, plan, error)) {
        frame_state_destroy(frame);
        return false;
    }
    return true;
}

void frame_state_destroy(FrameState *frame) {
    scheduler_destroy(&frame->scheduler);
    free(frame->images);
    free(frame->spans);
    *frame = (FrameState){0};
}

void frame_state_start_pass(FrameState *frame, const Pass *pass) {
    frame->result.span_count = 0;
    frame->tiles_traced = 0;
    scheduler_start_pass(&frame->scheduler, pass->sample_count > 0, pass->develop_spp > 0);
}

double frame_state_traced_share(const FrameState *frame) {
    return (double)__atomic_load_n(&frame->tiles_traced, __ATOMIC_RELAXED) / frame->result.tiles;
}

void frame_state_add_span(FrameState *frame, Span span) {
    __atomic_fetch_add(&frame->tiles_traced, span.stage == STAGE_TRACE, __ATOMIC_RELAXED);
    span.start += frame->result.seconds;
    span.end += frame->result.seconds;
    frame->spans[__atomic_fetch_add(&frame->result.span_count, 1, __ATOMIC_RELAXED)] = span;
}
