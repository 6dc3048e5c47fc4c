/* The steps that filter a window, in the order in which each device runs them. */
#pragma once

#include "kernel/filter/window.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    DENOISE_STEPS = 31,
    LAYER_MOST_SLABS = 3,
};

typedef enum DenoiseStepKind {
    STEP_LOAD,
    STEP_DESCRIBE,
    STEP_LAYER,
    STEP_GATHER,
    STEP_REVIEW,
    STEP_REMIX,
    STEP_OFFER, /* Of every head, at every place of the planes that are blurred. */
    STEP_BLUR,
    STEP_FINISH,
} DenoiseStepKind;

/* A plane for each slab, one after another. All beyond `area` counts as zero. */
typedef struct SlabPlanes {
    Slab *slabs;
    Rect area;
} SlabPlanes;

typedef enum InputSource {
    SOURCE_PLAIN,
    SOURCE_POOLED, /* `from` is of the finer level, and gives the maximum of each 2x2. */
    SOURCE_MERGED, /* `coarser` is added to it, and the sum rounded to half precision. */
} InputSource;

/* A 3x3 convolution. Its sums are single floats. */
typedef struct DenoiseLayer {
    InputSource source;
    SlabPlanes from, coarser, to;
    int inputs, outputs; /* In slabs. */
    int first_block, first_bias;
    float least; /* 0 if it rectifies. */
} DenoiseLayer;

typedef struct DenoiseStep {
    DenoiseStepKind kind;
    Rect area; /* What the result depends on, in the pixels of the step's level. */
    int gather;
    DenoiseLayer layer;
} DenoiseStep;

extern const DenoiseWeights denoise_weights;

/* For patches up to `patch_side` each way: the side of the planes that are blurred, and the work
 * memory, which starts with those planes. */
int denoise_blur_side(int patch_side);
size_t denoise_work_bytes(int patch_side);

/* Writes the transform of each head's kernel across and then down, `side` numbers each. The two
 * multiply to its spectrum over the planes' area, as neither FFT divides by that. */
void denoise_blur_responses(int side, float *responses);

/* `weights` and `work` are in the device's memory. */
DenoiseWindow denoise_window(const DenoiseJob *job, const DenoiseWeights *weights, void *work,
                             int patch_side);

/* Returns how far from the patch they read. */
int denoise_list_steps(const DenoiseWindow *window, DenoiseStep steps[DENOISE_STEPS]);

#ifdef __cplusplus
}
#endif
