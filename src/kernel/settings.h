/* Everything besides the scene that decides a sample's value. */
#pragma once

#include "kernel/guiding/guiding_types.h"
#include "math/affine.h"

typedef enum Projection {
    PROJECTION_PERSPECTIVE,
    PROJECTION_ORTHOGRAPHIC,
    PROJECTION_EQUAL_AREA,
    PROJECTION_EQUIRECTANGULAR,
} Projection;

/* Looks along +z of its own space, with x to the right and y up. */
typedef struct Camera {
    Affine to_world;
    Vec2 screen_corner; /* Of the top left of the frame: at z = 1 for a perspective camera. */
    Vec2 screen_step;   /* From one pixel to the next. */
    float lens_radius, focal_distance;
    Projection projection;
    uint32_t medium;
    uint32_t motion;      /* From 1; or 0. If it moves, `to_world` is that of mid-shutter. */
    bool has_lens;        /* The scene's. Its screen is that of the pinhole that it is like. */
    float pupil_distance; /* How far along +z that pinhole lies. */
} Camera;

enum {
    PIXEL_FILTER_BINS = 256
};

/* One axis of a separable pixel filter, tabulated for sampling: bins of equal weight that run
 * outwards from the centre. */
typedef struct PixelFilterAxis {
    float edges[PIXEL_FILTER_BINS + 1];
    uint32_t negative[PIXEL_FILTER_BINS / 32]; /* A bit for each bin. */
} PixelFilterAxis;

typedef enum SamplerKind {
    SAMPLER_SOBOL,
    SAMPLER_INDEPENDENT,
} SamplerKind;

typedef struct TraceSettings {
    Camera camera;
    PixelFilterAxis filter_x, filter_y;
    SamplerKind sampler;
    uint32_t seed;
    uint32_t max_depth;
    float exposure;       /* The film's, applied before samples are summed. */
    float max_component;  /* Of a whole sample, before exposure; INFINITY for no limit. */
    float indirect_clamp; /* Of light that scattered twice or more; INFINITY for no limit. */
    float depth_scale;    /* The typical distance to the first hit. */
    bool transparent;
    bool see_through;        /* Glass shows a transparent background. It needs FEATURE_MATTE. */
    bool filters_background; /* Blur or a volume makes it noisy, even where the camera sees it. */
    GuidingField guiding;    /* It needs FEATURE_GUIDING. */
} TraceSettings;
