/* What a user may ask of a render, and the tables that parse it. */
#pragma once

#include "client/options.h"
#include "device/backend.h"
#include "image/display.h"
#include "staging/staging.h"

enum {
    RENDER_MAX_IMAGES = 16,
    RENDER_OTHER_OUTPUTS = 3, /* Statistics, timeline and checkpoint. */
    MAX_LISTED_DEVICES = 65,
};

typedef struct OutputPaths {
    const char *paths[RENDER_MAX_IMAGES + RENDER_OTHER_OUTPUTS];
    int count;
} OutputPaths;

typedef enum ExposureMode {
    EXPOSURE_DEFAULT,
    EXPOSURE_FIXED,
    EXPOSURE_AUTO,
} ExposureMode;

typedef struct ExposureChoice {
    ExposureMode mode;
    double stops;
} ExposureChoice;

typedef struct ToneMapChoice {
    bool given;
    ToneMap tone_map;
} ToneMapChoice;

/* Zeroed, it is every default. It borrows its strings and may be copied. */
typedef struct RenderOptions {
    int spp;
    OptionalNumber max_depth, seed;
    SamplerKind sampler;
    Rect crop;
    bool no_denoise, aov, transparent, strict;
    double clamp;
    ExposureChoice exposure;
    ToneMapChoice tone_map;

    StagingOptions staging; /* But for the map, which is read from `environment`. */
    const char *environment;

    DeviceChoice device;
    bool device_is_numbered; /* "cuda:0", not "cuda". */
    Schedule schedule;

    OutputPaths outputs;
    const char *stats, *timeline, *checkpoint;
    double time_limit;
    OptionalNumber checkpoint_interval;
    bool quiet; /* No notes and no progress bar. */
} RenderOptions;

/* The offsets of every table count from the start of a RenderOptions. */
extern const OptionTable render_image_options;    /* --spp to --strict */
extern const OptionTable render_staging_options;  /* --camera to --ground */
extern const OptionTable render_device_options;   /* --device, --threads */
extern const OptionTable render_schedule_options; /* --tile to --filter-priority */
extern const OptionTable render_output_options;   /* -o, --aov, --stats, --timeline */
extern const OptionTable render_stopping_options; /* --time-limit, --checkpoint */

/* Among the image, staging, device and schedule options: those that name no file to write. NULL
 * for any other name. Pass the result to `option_apply`. */
const Option *render_option_find(const char *name);

/* Every file that the options ask for, the images first. */
OutputPaths render_options_written_paths(const RenderOptions *options);
