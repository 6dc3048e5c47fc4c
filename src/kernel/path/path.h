/* The state of one path between its stages. */
#pragma once

#include "kernel/film/film_types.h"
#include "kernel/ray.h"
#include "kernel/sampling/sampler.h"
#include "kernel/scene_view.h"
#include "kernel/trace_work.h"

enum {
    PIXEL_ROW_SHIFT = 16,
    PATH_SAMPLE_MASK = FILM_MAX_SPP - 1,
    PATH_UNDER_SURFACE = 1 << 21, /* Its ray is a flight of a walk: see path_subsurface.h. */
    PATH_THROUGH_GLASS = 1 << 26, /* It has met nothing else, and so may show the background. */
    PATH_PROBES_SHADOW = 1 << 27, /* Its light is that of the shadow floor. */
    PATH_THROUGH_FOG = 1 << 28,   /* It has been through a scattering medium. */
    PATH_NEGATIVE = 1 << 29,      /* It lies in a negative lobe of the pixel filter. */
    PATH_NEEDS_GUIDES = 1 << 30,
};

/* In rows of 16 bytes, since the GPU keeps paths in memory between stages. */
typedef struct Path {
    Ray ray;
    Rgb beta;
    float pdf; /* Of the ray's direction; 0 after the camera or a delta lobe. */
    Rgb radiance;
    float eta_scale; /* Undoes what refraction has done to `beta`, for Russian roulette. */
    uint32_t pixel;
    uint32_t sample; /* Its index, and the PATH_ flags. */
    union {
        float coverage;  /* Of the blended layers that the camera's ray has met. */
        uint32_t normal; /* From then on: of the receiver at the ray's origin, packed. */
    };
    uint16_t depth; /* Scatterings so far. */
    uint16_t medium;
} Path;

/* Light that a path gains if nothing is in the way. */
typedef struct ShadowLight {
    alignas(16) Rgb radiance;
    uint16_t medium;
    uint16_t seed; /* For tracking through volumes. */
} ShadowLight;

typedef struct Shadow {
    Ray ray;
    ShadowLight light;
} Shadow;

typedef struct VertexNote VertexNote;

/* What every stage reads, and where it writes. */
typedef struct PathContext {
    const SceneView *scene;
    const TraceSettings *settings;
    const Film *film;
    TraceCounts *counts;
    VertexNote *note; /* Of the latest vertex, if a GuidingField is being learned. */
} PathContext;

INLINE uint32_t pixel_pack(int x, int y) {
    return (uint32_t)y << PIXEL_ROW_SHIFT | (uint32_t)x;
}

INLINE int pixel_x(uint32_t pixel) {
    return (int)(pixel & ((1U << PIXEL_ROW_SHIFT) - 1));
}

INLINE int pixel_y(uint32_t pixel) {
    return (int)(pixel >> PIXEL_ROW_SHIFT);
}

/* Ten bits an axis. The zero vector stays zero. */
INLINE uint32_t normal_pack(Vec3 n) {
    return (uint32_t)fmaf(n.x, 511.0f, 512.5f) | (uint32_t)fmaf(n.y, 511.0f, 512.5f) << 10 |
           (uint32_t)fmaf(n.z, 511.0f, 512.5f) << 20;
}

INLINE Vec3 normal_unpack(uint32_t bits) {
    const Vec3 steps = vec3((float)(bits & 1023), (float)(bits >> 10 & 1023), (float)(bits >> 20));
    return vec3_scale(vec3_sub(steps, vec3(512.0f, 512.0f, 512.0f)), 1.0f / 511.0f);
}

INLINE Sampler path_sampler(const TraceSettings *settings, const Path *path) {
    return sampler_make(settings, path->pixel, path->sample & PATH_SAMPLE_MASK, path->depth);
}

/* It is worked out wherever it is needed, so that no scene pays to keep it. */
INLINE float path_time(Features features, const TraceSettings *settings, const Path *path) {
    return features & FEATURE_MOTION
               ? sample_time(settings, path->pixel, path->sample & PATH_SAMPLE_MASK)
               : 0.0f;
}

/* For the flags that need FEATURE_MATTE. */
INLINE bool path_has(Features features, const Path *path, uint32_t flags) {
    return features & FEATURE_MATTE && path->sample & flags;
}

/* Whether its ray is the camera's line of sight, bent by glass at most. */
INLINE bool path_is_direct_view(Features features, const Path *path) {
    return path->depth == 0 || path_has(features, path, PATH_THROUGH_GLASS);
}

INLINE uint32_t path_half(const Path *path) {
    return path->sample & 1;
}

INLINE RayKind path_ray_kind(const Path *path) {
    return path->depth == 0 ? RAY_CAMERA : RAY_SCATTERED;
}
