/* The builds of the trace kernel. A scene gets the first that has all of its features. */
#pragma once

#include "trace_rounds.cuh"

enum {
    FEATURES_SIMPLE = FEATURE_QUADRICS | FEATURE_CONDUCTORS,
    FEATURES_COMMON = FEATURES_SIMPLE | FEATURE_ABSORPTION | FEATURE_FAR_LIGHTS | FEATURE_SPOTS |
                      FEATURE_COMMON_MATERIALS | FEATURE_IMAGES,
    FEATURES_WIDE = FEATURES_COMMON | FEATURE_INSTANCES | FEATURE_CUTOUTS | FEATURE_TEXTURED_LIGHTS,
};

typedef struct TraceVariant {
    const char *name;
    Features features;
    int registers; /* Fewer spill more than the extra warps make up for. */
} TraceVariant;

constexpr TraceVariant trace_variants[] = {
    {"simple", FEATURES_SIMPLE, 96},
    {"common", FEATURES_COMMON, 96},
    {"wide", FEATURES_WIDE, 128},
    {"all", FEATURES_ALL, 128},
};

/* For a kernel template over the variant's index: the list of its builds, and its attribute. */
#define TRACE_INSTANCES(kernel)                                                                    \
    { kernel<0>, kernel<1>, kernel<2>, kernel<3> }
#define TRACE_BOUNDS(variant) __maxnreg__(trace_variants[variant].registers)

static inline int trace_variant_index(const SceneView *scene) {
    int index = 0;
    while (scene->features & ~trace_variants[index].features) {
        index++;
    }
    return index;
}

/* `launch` should be a __grid_constant__ parameter, so that taking its address copies nothing. */
template <int index> INLINE void trace_body(const TraceLaunch *launch) {
    constexpr Features features = trace_variants[index].features;
    trace_rounds(features, launch);
}
