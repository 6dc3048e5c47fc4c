/* The render driver: from a scene file and options to a finished frame.
 *
 *     render_open -> { render_frame -> read `frame`, render_write } ... -> render_close
 *
 * Between frames a caller may change `job`, such as its seed or spp. A caller that wants passes of
 * its own, as a benchmark does, uses `backend` and `job` directly after `render_open`. */
#pragma once

#include "render/cluster.h"
#include "render/loaded_scene.h"

/* Wall times, but for `start`, which is the clock's reading at `render_open`. */
typedef struct RenderSeconds {
    double start, prepass, device_wait, upload, allocate, frame, write;
} RenderSeconds;

typedef enum StopCause {
    STOP_NONE,
    STOP_TIME_LIMIT,
    STOP_SIGNAL,
} StopCause;

typedef struct Render {
    RenderOptions options;
    LoadedScene loaded;
    FrameJob job;
    const Cluster *cluster;
    uint64_t files_digest; /* Of what the scene read; taken for a checkpoint or a cluster. */
    Backend *backend;
    DeviceInfo device;
    Display display; /* For PNG outputs, with every default and `auto` resolved. */
    RenderSeconds seconds;

    /* Set by `render_frame`, and valid until the next one. Other ranks than 0 get no images. */
    const FrameResult *frame;
    uint32_t spp, resumed_spp; /* What the frame holds, and how much of it a checkpoint gave. */
    int passes;
    StopCause stopped;
    uint64_t rays, discarded_samples;
    ARRAY(Span) spans; /* Of every pass, if `options.timeline` is set. */
} Render;

/* Starts the device, loads the scene onto it and fills in `job`. Prints the scene's warnings, and
 * notes unless `options->quiet`. `render` must stay where it is, and needs `render_close` whatever
 * the result. The strings must outlive it. */
bool render_open(Render *render, const char *scene_path, const RenderOptions *options,
                 Error *error);

/* The same, as one of several processes that share each frame's samples. */
bool render_open_in_cluster(Render *render, const char *scene_path, const RenderOptions *options,
                            const Cluster *cluster, Error *error);

/* Renders `job`, with the checkpoint and time limit of the options. After `stop_signal_catch`, a
 * signal stops it early too. A frame that stops early is still whole, and is no failure. */
bool render_frame(Render *render, Error *error);

/* Writes the images, statistics and timeline that the options name. */
bool render_write(Render *render, Error *error);

/* Refuses what `render_write` or the checkpoint would, so that it can be done before the work. */
bool render_check_outputs(const RenderOptions *options, Error *error);

void render_close(Render *render);
