/* What a picture depends on, besides the scene. */
#pragma once

#include "film/host_film.h"
#include "kernel/film/silhouette.h"
#include "kernel/settings.h"
#include "math/bounds.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FrameJob {
    TraceSettings trace;
    int width, height; /* Of the full frame. */
    Rect crop;         /* The part that is developed. */
    Silhouette silhouette;
    Bounds scene_bounds;
    TesseraGuiding guiding;
    uint32_t spp;    /* The most that the passes will reach: a hint for the schedule. */
    uint32_t layers; /* A TESSERA_LAYER_BIT for each, besides colour. */
    bool denoise;
    bool has_matte;         /* A shadow floor, or glass that shows the background. */
    bool is_adaptive;       /* Its passes have a plan. */
    bool keep_guides;       /* Sum them even if this frame reads none, for a checkpoint. */
    bool has_format_1_halo; /* Its checkpoint holds less round the crop than the filter can use. */
    bool device_only;       /* Layers are not copied to the host. */
    float white;            /* The frame's typical bright value, which the filter scales to 1. */
    float light_unit;       /* The light that 1 in the film stands for: a power of two. */
    float dark;             /* The light that a screen shows at a tenth of its white. */
    bool has_gbuffer;       /* The scene itself asks for layers beside the colour. */
    bool balances_white;
    Affine white_balance; /* Of linear colour, as it is developed. */
    Affine normals_to_pose;
    float depth_to_pose;
    Vec3 origin;
} FrameJob;

/* The crop, and the filter's halo round it. */
Rect frame_job_film_area(const FrameJob *job);

/* Whether a sample that misses the scene can be counted without being drawn. */
bool frame_job_misses_are_alike(const FrameJob *job);

/* The part of the film that needs rays. Never empty. */
Rect frame_job_traced_area(const FrameJob *job);

/* Whether the gaps in the silhouette get no rays either, in a pass with no plan. */
bool frame_job_skips_gaps(const FrameJob *job);

FilmPlanes frame_job_planes(const FrameJob *job);

/* 0 for a layer that the job does not have. */
int frame_job_layer_channels(const FrameJob *job, TesseraLayer layer);

/* Where a layer starts, in floats, when all lie one after another. TESSERA_LAYER_COUNT gives the
 * length of them all. */
size_t frame_job_layer_offset(const FrameJob *job, TesseraLayer layer);

#ifdef __cplusplus
}
#endif
