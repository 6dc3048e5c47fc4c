/* The builds of the trace kernel. A scene gets the first that suits it. */
#pragma once

#include "trace_direct.cuh"
#include "trace_pooled.cuh"

enum {
    TRACE_BLOCK = 128,
    TINY_SCENE_NODES = 16,

    FEATURES_SIMPLE = FEATURE_QUADRICS | FEATURE_CONDUCTORS,
    FEATURES_COMMON = FEATURES_SIMPLE | FEATURE_ABSORPTION | FEATURE_FAR_LIGHTS |
                      FEATURE_COMMON_MATERIALS | FEATURE_IMAGES,
};

typedef struct TraceVariant {
    const char *name;
    Features features;
    bool pooled; /* Otherwise direct, and only for tiny scenes. */
    int registers;
} TraceVariant;

constexpr TraceVariant trace_variants[] = {
    {"direct-simple", FEATURES_SIMPLE, false, 96},
    {"pooled-common", FEATURES_COMMON, true, 96},
    {"pooled-all", FEATURES_ALL, true, 128},
};

/* For a kernel template over the variant's index: the list of its builds, and its attribute. */
#define TRACE_INSTANCES(kernel)                                                                    \
    { kernel<0>, kernel<1>, kernel<2> }
#define TRACE_BOUNDS(variant) __maxnreg__(trace_variants[variant].registers)

static inline int trace_variant_index(const SceneView *scene) {
    int index = 0;
    while (scene->features & ~trace_variants[index].features ||
           (!trace_variants[index].pooled && scene->node_count > TINY_SCENE_NODES)) {
        index++;
    }
    return index;
}

/* `launch` should be a __grid_constant__ parameter, so that taking its address copies nothing. */
template <int index> INLINE void trace_body(const TraceLaunch *launch) {
    constexpr TraceVariant variant = trace_variants[index];
    if constexpr (variant.pooled) {
        trace_pooled(variant.features, launch);
    } else {
        trace_direct(variant.features, launch);
    }
}
