/* What the CPU and CUDA back ends both offer. No CUDA type appears here.
 *
 *     open -> load_scene -> { begin_frame -> run_pass ... -> end_frame } ... -> close
 *
 * Only `begin_frame` allocates for a frame. One thread at a time may use a back end. */
#pragma once

#include "compile/compiled_scene.h"
#include "image/image.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum DeviceKind {
    DEVICE_AUTO,
    DEVICE_CPU,
    DEVICE_CUDA,
} DeviceKind;

typedef struct DeviceChoice {
    DeviceKind kind;
    int index;
} DeviceChoice;

typedef struct DeviceInfo {
    DeviceKind kind;
    int index;
    char name[256];
    char driver[32];
    int processors; /* Multiprocessors, or cores. */
    size_t memory_bytes;
} DeviceInfo;

enum {
    SCHEDULE_MAX_STREAMS = 64,
    SCHEDULE_MAX_THREADS = 1024,
};

typedef enum LaunchMode {
    LAUNCH_SINGLE,
    LAUNCH_THREADS,
    LAUNCH_DEVICE,
} LaunchMode;

/* How a frame is cut up and submitted. It never shows in the raw image. A zeroed schedule, or a
 * zeroed field, leaves the choice to the back end. */
typedef struct Schedule {
    int tile_width, tile_height;
    int streams, block, threads;
    LaunchMode launch;
    bool no_overlap;
    bool high_filter_priority;
} Schedule;

/* What the picture depends on, besides the scene. */
typedef struct FrameJob {
    TraceSettings trace;
    int width, height; /* Of the full frame. */
    Rect crop;         /* The part that is developed. */
    uint32_t spp;      /* The most that the passes will reach: a hint for the schedule. */
    bool denoise, aov;
    bool keep_guides; /* Sum them even if this frame reads none, for a checkpoint. */
    float white;      /* The frame's typical bright value, which the filter scales to 1. */
} FrameJob;

/* Adds a range of samples, which may be empty, to every pixel. */
typedef struct Pass {
    uint32_t first_sample, sample_count;
    /* If above 0, the film holds samples 0 to this after the pass, and tiles are developed. */
    uint32_t develop_spp;
    /* May be NULL. Called on the calling thread with the share of the pass that is done. */
    void (*progress)(void *context, double share);
    void *context;
} Pass;

typedef enum Stage {
    STAGE_TRACE,
    STAGE_FILTER,
    STAGE_DEVELOP,
    STAGE_COPY,
    STAGE_COUNT,
} Stage;

/* "trace", "filter", "develop" or "copy". */
const char *stage_name(Stage stage);

/* One stage of one tile, in seconds from the frame's first launch. Every stage but tracing works
 * on a patch (see scheduler.h), and on a GPU has streams of its own, numbered after the others. */
typedef struct Span {
    Stage stage;
    int lane; /* The stream or thread. */
    int tile; /* Or the patch. */
    double start, end;
} Span;

/* How the trace kernel sat on a GPU. All zero on the CPU. */
typedef struct LaunchFigures {
    double occupancy;    /* The share of a multiprocessor's warp slots that the kernel can fill. */
    int resident_blocks; /* That fit on the card at once. */
    uint64_t launches, launched_blocks;
} LaunchFigures;

/* Owned by the back end, and valid until `backend_end_frame`. Figures cover all passes so far. */
typedef struct FrameResult {
    Image colour;                               /* The crop: 4 channels if transparent, else 3. */
    Image raw, albedo, normal, depth, variance; /* Only with `aov`. */
    Schedule schedule;                          /* With every choice filled in. */
    int tiles;
    LaunchFigures launch;
    uint64_t rays, discarded_samples;
    size_t peak_device_bytes;
    double seconds;
    const Span *spans; /* Of the latest pass. */
    size_t span_count;
} FrameResult;

typedef struct Backend Backend;

/* Returns at once, and starts the device on a thread while the caller loads the scene. A device
 * that fails to start is reported by `backend_wait`. If `will_denoise` is set, that thread also
 * makes the FFT plans that `schedule` is likely to need. Frames may use other schedules, but
 * streams beyond those of the process's first one share hardware queues. */
Backend *backend_open(DeviceChoice choice, const Schedule *schedule, bool will_denoise,
                      Error *error);

/* Says which device started. When DEVICE_AUTO takes the CPU, `fallback` gives the reason; it is
 * STATUS_OK otherwise. Must succeed before any call below but `backend_close`. */
bool backend_wait(Backend *backend, DeviceInfo *device, Error *fallback, Error *error);

/* `scene` must outlive its use here. It replaces any earlier one. */
bool backend_load_scene(Backend *backend, const CompiledScene *scene, Error *error);

/* The film starts out empty. On failure the back end can begin another frame. */
bool backend_begin_frame(Backend *backend, const FrameJob *job, const Schedule *schedule,
                         Error *error);

/* Returns when the pass is done, and any developed tiles are in host memory. */
bool backend_run_pass(Backend *backend, const Pass *pass, Error *error);
const FrameResult *backend_result(const Backend *backend);

/* The part of the frame that is traced: the crop, and the filter's halo round it. */
Rect frame_job_film_area(const FrameJob *job);
bool frame_job_has_guides(const FrameJob *job);

/* Copy the film to and from a host film of that area, between passes. */
bool backend_read_film(Backend *backend, const Film *host, Error *error);
bool backend_write_film(Backend *backend, const Film *host, Error *error);

void backend_end_frame(Backend *backend);

/* Takes NULL too. A process that is about to end saves time by leaving this out. */
void backend_close(Backend *backend);

/* Fills in up to `capacity` devices, the CPU last, and returns how many. */
int backend_list_devices(DeviceInfo *devices, int capacity);

#ifdef __cplusplus
}
#endif
