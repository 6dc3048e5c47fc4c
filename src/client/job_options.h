/* What a user may ask of a render, and the tables that parse it into the library's descriptors. */
#pragma once

#include "client/options.h"

enum {
    JOB_MAX_IMAGES = 16,
    JOB_MAX_THREADS = 1024,
};

typedef struct ImageNames {
    const char *patterns[JOB_MAX_IMAGES]; /* They may hold {view}, {time} and {frame}. */
    int count;
} ImageNames;

typedef enum LayerFormat {
    LAYER_FORMAT_EXR,
    LAYER_FORMAT_NPY,
    LAYER_FORMAT_PNG,
} LayerFormat;

typedef enum Confinement {
    CONFINEMENT_DEFAULT,
    CONFINEMENT_ON,
    CONFINEMENT_OFF,
} Confinement;

/* Zeroed, it is every default. It borrows its strings, and may be copied. Its descriptors lack
 * their sizes and pointers until `job_options_link`. */
typedef struct JobOptions {
    TesseraContextDesc context;
    TesseraLoadDesc load;
    TesseraWorldDesc world;
    TesseraViewDesc view;
    TesseraSequenceDesc sequence;
    TesseraFrameDesc frame;
    TesseraSchedule schedule;

    bool device_is_numbered; /* "cuda:0", not "cuda". */
    Confinement confinement;
    bool has_look_at;
    double look_at[9];
    const char *environment; /* A file, or "studio". */
    bool ground, shadow;

    ImageNames images;
    bool aov;
    int quality;
    uint32_t layers; /* A TESSERA_LAYER_BIT for each that gets a file of its own. */
    LayerFormat layer_format;
    TesseraPosesFormat poses_format;
    const char *poses, *stats, *timeline;

    bool quiet;       /* No notes and no progress bar. */
    bool no_warnings; /* Another process prints them. */
    bool many_scenes; /* Frames of several scenes will follow each other. */
} JobOptions;

/* The offsets of every table count from the start of a JobOptions. */
extern const OptionTable job_image_options;    /* --spp to --clamp */
extern const OptionTable job_reading_options;  /* --strict, --confine, --no-confine */
extern const OptionTable job_staging_options;  /* --camera to --variant */
extern const OptionTable job_sequence_options; /* --views to --animation */
extern const OptionTable job_device_options;   /* --device, --threads */
extern const OptionTable job_schedule_options; /* --tile to --filter-priority */
extern const OptionTable job_output_options;   /* -o, --poses */
extern const OptionTable job_format_options;   /* --quality to --poses-format */
extern const OptionTable job_report_options;   /* --stats, --timeline */
extern const OptionTable job_stopping_options; /* --time-limit, --checkpoint and its interval */

/* Among the first six tables, which name no file to write. NULL for any other name. Pass the result
 * to `option_apply`. */
const Option *job_option_find(const char *name);

/* Refuses options that contradict each other, and makes the descriptors ready for the library. They
 * then point into `options`, so a copy needs linking again. */
bool job_options_link(JobOptions *options, Error *error);

/* The environment map to read, or NULL. */
const char *job_environment_file(const JobOptions *options);
