/* What a frame keeps on the host, whichever device renders it. */
#pragma once

#include "device/backend.h"
#include "device/scheduler.h"
#include "kernel/film/develop.h"
#include "kernel/filter/denoise.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FrameState {
    FrameJob job;
    Scheduler scheduler;
    FrameResult result;
    float *images; /* Every layer, one after another. */
    size_t image_bytes;
    Span *spans; /* With room for every stage of every tile and patch. */
    int tiles_traced;
} FrameState;

bool frame_state_create(FrameState *frame, const FrameJob *job, const Schedule *schedule,
                        const TilePlan *plan, Error *error);

/* Harmless on a zeroed frame. */
void frame_state_destroy(FrameState *frame);

void frame_state_start_pass(FrameState *frame, const Pass *pass);

/* 0 for a layer that the job does not have. */
int frame_job_layer_channels(const FrameJob *job, Layer layer);

/* Lays the layers out in `images`, which has `image_bytes` on either device. */
DevelopTarget frame_state_target(const FrameState *frame, float *images, uint32_t spp);

DenoiseJob frame_state_denoise_job(const FrameState *frame, const Film *film, Rect patch,
                                   uint32_t spp, Rgb *output);

/* How much of the pass has been traced, by its spans so far. */
double frame_state_traced_share(const FrameState *frame);

/* `span` counts from the start of the pass. Any thread may call this. */
void frame_state_add_span(FrameState *frame, Span span);

#ifdef __cplusplus
}
#endif
