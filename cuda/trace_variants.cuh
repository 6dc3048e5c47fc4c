/* The builds of the trace kernel, one for each kind of scene that users bring. All give the same
 * bits, so a scene gets the first that has all of its features. */
#pragma once

#include "trace.cuh"

enum {
    /* FEATURES_COMMON with foliage. */
    FEATURES_WIDE = FEATURES_COMMON | FEATURE_INSTANCES | FEATURE_INSTANCED_LIGHTS |
                    FEATURE_CUTOUTS | FEATURE_TEXTURED_LIGHTS,
    /* All that most pbrt files hold. */
    FEATURES_PBRT = FEATURES_WIDE | FEATURE_SCATTERING | FEATURE_RARE_MATERIALS |
                    FEATURE_TEXTURE_SLOTS | FEATURE_TEXTURE_GRAPHS,
    /* Clouds, smoke and fire. */
    FEATURES_VOLUME = FEATURES_COMMON | FEATURE_SCATTERING | FEATURE_GRID_MEDIA,
    FEATURES_HAIR = FEATURES_COMMON | FEATURE_CURVES,
    /* What glTF and other model files usually hold. */
    FEATURES_MODEL = FEATURE_CUTOUTS | FEATURE_PANES | FEATURE_BULGES | FEATURE_ABSORPTION |
                     FEATURE_FAR_LIGHTS | FEATURE_SPOTS | FEATURE_TEXTURED_LIGHTS |
                     FEATURE_PRINCIPLED | FEATURE_IMAGES | FEATURE_TEXTURE_SLOTS,
    /* All that they can hold, animated or on a shadow floor. */
    FEATURES_MODEL_WIDE = FEATURES_MODEL | FEATURE_INSTANCES | FEATURE_INSTANCED_LIGHTS |
                          FEATURE_MATTE | FEATURE_RARE_LOBES | FEATURE_RARE_IMAGES,
    /* A model with pbrt's materials, or the reverse. */
    FEATURES_MIXED = FEATURES_ALL & ~FEATURES_SHOWPIECE & ~FEATURE_GUIDING,
    /* Interiors again, once their light has been learned. */
    FEATURES_GUIDED = FEATURES_COMMON | FEATURE_GUIDING,
};

/* CMakeLists.txt compiles trace_variant.cu once for each. */
enum TraceVariantIndex {
    VARIANT_SIMPLE,
    VARIANT_COMMON,
    VARIANT_MODEL,
    VARIANT_WIDE,
    VARIANT_MODEL_WIDE,
    VARIANT_PBRT,
    VARIANT_MIXED,
    VARIANT_VOLUME,
    VARIANT_HAIR,
    VARIANT_GUIDED,
    VARIANT_GUIDED_MIXED,
    VARIANT_ALL,
    VARIANT_COUNT,
};

typedef struct TraceVariant {
    const char *name;
    Features features;
    int registers; /* Fewer spill more than the extra warps make up for. */
} TraceVariant;

constexpr TraceVariant trace_variants[VARIANT_COUNT] = {
    {"simple", FEATURES_SIMPLE, 96},
    {"common", FEATURES_COMMON, 96},
    {"model", FEATURES_MODEL, 96},
    {"wide", FEATURES_WIDE, 128},
    {"model-wide", FEATURES_MODEL_WIDE, 128},
    {"pbrt", FEATURES_PBRT, 128},
    {"mixed", FEATURES_MIXED, 128},
    {"volume", FEATURES_VOLUME, 128},
    {"hair", FEATURES_HAIR, 128},
    {"guided", FEATURES_GUIDED, 96},
    {"guided-mixed", FEATURES_MIXED | FEATURE_GUIDING, 128},
    {"all", FEATURES_ALL, 128},
};

typedef void (*TraceFunction)(TraceLaunch);

template <TraceVariantIndex variant> TraceFunction trace_variant_function(void);
