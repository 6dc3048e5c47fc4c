/* A frame on a device, whichever kind it is. One thread at a time takes it through
 *
 *     begin -> { run_pass, read_film, write_film } ... -> end -> read its layers -> free
 *
 * Only `begin` and the learner take memory, and that from the device's pool. */
#pragma once

#include "device/device.h"
#include "device/frame_job.h"
#include "device/learner.h"
#include "device/run_list.h"
#include "device/scheduler.h"
#include "film/sample_plan.h"
#include "kernel/film/develop.h"
#include "kernel/filter/denoise.h"
#include "kernel/scene_view.h"
#include "kernel/trace_work.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Adds a range of samples, which may be empty, to every pixel. */
struct Pass {
    uint32_t first_sample, sample_count;
    /* If above 0, the film holds samples 0 to this after the pass, and patches are finished. */
    uint32_t develop_spp;
    /* May be NULL. It gets the share of the pass that is done, one call at a time. */
    void (*progress)(void *context, double share);
    void *context;
    const SamplePlan *plan; /* Or NULL. With one, the counts above are means in its round. */
};

/* What kernels report. It follows the film in the device's memory. */
typedef struct FrameTally {
    TraceCounts counts;
    int64_t shows_scene;
} FrameTally;

/* How the trace kernel sat on a GPU. All zero on the CPU. */
typedef struct LaunchFigures {
    double occupancy;
    int resident_blocks;
    uint64_t launches, launched_blocks;
} LaunchFigures;

struct FrameState {
    Device *device;
    void *back_end; /* Its own state for this frame. */
    SceneView scene;
    FrameJob job;
    TraceSettings settings;   /* The job's, with light in the film's unit. */
    TesseraSchedule schedule; /* With every choice filled in. */
    TilePlan plan;
    Scheduler scheduler;

    Buffer film_memory, layers, host_layers;
    Film film;
    FrameTally *device_tally;
    BackgroundWork background; /* Of this pass. */
    RunList run_list;
    Learner learner;
    /* The next pass starts by zeroing these bytes of `film_memory`. */
    size_t clear_start, clear_end;

    /* Of the latest pass, in seconds from `pass_start`, which is on the host's clock. */
    TesseraSpan *spans;
    size_t span_count;
    double pass_start;
    int tiles_traced;

    /* Of all passes so far. */
    FrameTally tally;
    LaunchFigures launch;
    size_t work_bytes; /* What the back end uses beyond the buffers above. */
};

/* The film starts out empty. `scene` is from `device_upload`. The frame must stay where it is, and
 * needs `frame_state_free` whatever the result. */
bool frame_state_begin(FrameState *frame, Device *device, const SceneView *scene,
                       const FrameJob *job, const TesseraSchedule *schedule, Error *error);

/* Returns when the pass is done, and any finished patches are in their layers. */
bool frame_state_run_pass(FrameState *frame, const Pass *pass, Error *error);

/* `host` has the frame's area, and its planes or the first of them. */
bool frame_state_read_film(const FrameState *frame, const Film *host, Error *error);
bool frame_state_write_film(FrameState *frame, const Film *host, Error *error);

/* Gives back all but the layers. Both are harmless on a zeroed frame, or a second time. */
void frame_state_end(FrameState *frame);
void frame_state_free(FrameState *frame);

/* In the device's memory, or the host's. NULL for a layer that the job does not have. */
float *frame_state_layer(const FrameState *frame, TesseraLayer layer, bool on_host);

/* For a frame that was `device_only`: copies its layers to the host, unless they are there. */
bool frame_state_fetch_layers(FrameState *frame, Error *error);

/* The rest is for back ends. */

DevelopTarget frame_state_target(const FrameState *frame, uint32_t spp);

/* The filter runs only where the scene may show. `filtered` has DENOISE_OUTPUT_BYTES for each
 * pixel of a patch. */
DevelopPatch frame_state_patch(const FrameState *frame, int patch, Rgb *filtered);
DenoiseJob frame_state_denoise_job(const FrameState *frame, const DevelopPatch *patch,
                                   uint32_t spp);

/* Whether the pass has samples of pixels that get no rays. */
bool frame_state_skips_pixels(const FrameState *frame);
bool frame_state_has_surface_layers(const FrameState *frame);

/* How much of the pass has been traced, by its spans so far. */
double frame_state_traced_share(const FrameState *frame);

/* Any thread may call this. */
void frame_state_add_span(FrameState *frame, TesseraSpan span);

extern const char *const stage_names[TESSERA_STAGE_COUNT];

#ifdef __cplusplus
}
#endif
