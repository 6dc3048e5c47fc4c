#include "render/render_options.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "scene/scene_limits.h"

#define FIELD(name) offsetof(RenderOptions, name)
#define MAX_STOPS 64.0
#define MAX_RADIANCE 1e12
#define MAX_COORDINATE 1e18

enum {
    MIN_TILE_SIDE = 16,
    WARP_THREADS = 32,
    MAX_BLOCK = 1024,
};

static bool expected(const char *what, Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "expected %s", what);
}

static bool parse_float(const Option *option, const char *text, void *field, Error *error) {
    double number = 0;
    if (!option_real(option, text, &number, error)) {
        return false;
    }
    *(float *)field = (float)number;
    return true;
}

static bool parse_resolution(const Option *option, const char *text, void *field, Error *error) {
    double sides[2];
    if (!option_read_numbers(option, text, "xX", true, sides, 2) ||
        sides[0] * sides[1] > LIMIT_FRAME_PIXELS) {
        return error_set(error, STATUS_BAD_INPUT,
                         "expected WxH, such as 1920x1080, with sides from 1 to %d and at most %d "
                         "pixels",
                         LIMIT_FRAME_SIDE, LIMIT_FRAME_PIXELS);
    }
    StagingOptions *staging = field;
    staging->width = (int)sides[0];
    staging->height = (int)sides[1];
    return true;
}

static bool parse_crop(const Option *option, const char *text, void *field, Error *error) {
    double n[4];
    if (!option_read_numbers(option, text, ",", true, n, 4) || n[2] < 1 || n[3] < 1) {
        return expected("X,Y,W,H in pixels from the top left, such as 60,30,100,64", error);
    }
    *(Rect *)field = (Rect){(int)n[0], (int)n[1], (int)n[2], (int)n[3]};
    return true;
}

static bool parse_exposure(const Option *option, const char *text, void *field, Error *error) {
    ExposureChoice *exposure = field;
    exposure->mode = strcasecmp(text, "auto") == 0 ? EXPOSURE_AUTO : EXPOSURE_FIXED;
    return exposure->mode == EXPOSURE_AUTO ||
           option_read_numbers(option, text, "", false, &exposure->stops, 1) ||
           error_set(error, STATUS_BAD_INPUT, "expected auto, or stops from %g to %g",
                     option->minimum, option->maximum);
}

static bool parse_tone_map(const Option *option, const char *text, void *field, Error *error) {
    ToneMapChoice *choice = field;
    choice->given = option_choice(option, text, &choice->tone_map, error);
    return choice->given;
}

static bool parse_look_at(const Option *option, const char *text, void *field, Error *error) {
    StagingOptions *staging = field;
    staging->has_look_at =
        option_read_numbers(option, text, ",", false, staging->look_at, COUNT_OF(staging->look_at));
    return staging->has_look_at ||
           expected("nine numbers for eye, target and up, such as 0,1,5,0,0,0,0,1,0", error);
}

static bool parse_sky(const Option *option, const char *text, void *field, Error *error) {
    StagingOptions *staging = field;
    staging->has_sky = parse_float(option, text, &staging->sky, error);
    return staging->has_sky;
}

static bool parse_device(const Option *option, const char *text, void *field, Error *error) {
    static const char numbered[] = "cuda:";
    RenderOptions *options = field;
    options->device = (DeviceChoice){DEVICE_CUDA, 0};
    options->device_is_numbered = strncasecmp(text, numbered, strlen(numbered)) == 0;
    return options->device_is_numbered
               ? option_int(option, text + strlen(numbered), &options->device.index, error)
               : option_choice(option, text, &options->device.kind, error);
}

static bool parse_tile(const Option *option, const char *text, void *field, Error *error) {
    const int count = strpbrk(text, "xX") ? 2 : 1;
    double sides[2];
    if (!option_read_numbers(option, text, "xX", true, sides, count)) {
        return error_set(error, STATUS_BAD_INPUT, "expected N or WxH, with sides from %g to %g",
                         option->minimum, option->maximum);
    }
    Schedule *schedule = field;
    schedule->tile_width = (int)sides[0];
    schedule->tile_height = (int)sides[count - 1];
    return true;
}

static bool parse_block(const Option *option, const char *text, void *field, Error *error) {
    return (option_int(option, text, field, error) && *(int *)field % WARP_THREADS == 0) ||
           error_set(error, STATUS_BAD_INPUT, "expected a multiple of %d, up to %d", WARP_THREADS,
                     MAX_BLOCK);
}

static bool parse_output(const Option *option, const char *text, void *field, Error *error) {
    OutputPaths *outputs = field;
    if (outputs->count == RENDER_MAX_IMAGES) {
        return error_set(error, STATUS_BAD_INPUT, "at most %d images can be written",
                         RENDER_MAX_IMAGES);
    }
    return option_text(option, text, &outputs->paths[outputs->count++], error);
}

static const Option image[] = {
    {"spp", "N", "Samples for each pixel. Default: the scene's; 64 for a model.", option_int,
     FIELD(spp), .minimum = 1, .maximum = FILM_MAX_SPP},
    {"resolution", "WxH", "The size of the full frame. Default: the scene's; 1280x720 for a model.",
     parse_resolution, FIELD(staging), .minimum = 1, .maximum = LIMIT_FRAME_SIDE},
    {"max-depth", "N", "The most scatterings on a path. Default: the scene's; 12 for a model.",
     option_optional_int, FIELD(max_depth), .maximum = LIMIT_DEPTH},
    {"seed", "N", "Chooses the random numbers. Default: 0.", option_optional_int, FIELD(seed),
     .maximum = UINT32_MAX},
    {"sampler", "sobol|independent", "Owen-scrambled Sobol points (the default), or Philox.",
     option_choice, .offset = FIELD(sampler)},
    {"crop", "X,Y,W,H", "Write only this part of the frame, in pixels from the top left.",
     parse_crop, FIELD(crop), .maximum = LIMIT_FRAME_SIDE},
    {"denoise", "fft|off", "Applies to every output. Default: fft.", option_second_choice,
     .offset = FIELD(no_denoise)},
    {"transparent", NULL, "Leave the background out, and write alpha.", option_flag,
     .offset = FIELD(transparent)},
    {"exposure", "EV|auto", "Brighten PNG outputs by EV stops. Default: 0; auto for a model.",
     parse_exposure, FIELD(exposure), .minimum = -MAX_STOPS, .maximum = MAX_STOPS},
    {"tonemap", "clamp|aces|neutral", "For PNG outputs. Default: clamp; neutral for a model.",
     parse_tone_map, .offset = FIELD(tone_map)},
    {"clamp", "V", "Limit indirect samples to V, which trades fireflies for bias.", option_real,
     FIELD(clamp), .minimum = 1 / MAX_RADIANCE, .maximum = MAX_RADIANCE},
    {"strict", NULL, "Refuse a scene with anything that would be ignored or replaced.", option_flag,
     .offset = FIELD(strict)},
};

static const Option staging[] = {
    {"camera", "NAME|INDEX",
     "One of the scene's cameras; 'auto' frames a whole model. Default: the first.", option_text,
     .offset = FIELD(staging.camera)},
    {"look-at", "EX,EY,EZ,TX,TY,TZ,UX,UY,UZ", "Place the camera by eye, target and up.",
     parse_look_at, FIELD(staging), .minimum = -MAX_COORDINATE, .maximum = MAX_COORDINATE},
    {"fov", "DEG", "The camera's angle across the shorter side.", parse_float, FIELD(staging.fov),
     .minimum = 0.001, .maximum = 179.9},
    {"up", "auto|y|z",
     "The axis that points up, for the default camera, the environment and the floor.",
     option_choice, .offset = FIELD(staging.up)},
    {"env", "FILE",
     "Replace the environment by a 2:1 lat-long or square equal-area map; 'studio' names the "
     "built-in light.",
     option_text, .offset = FIELD(environment)},
    {"env-rotate", "DEG", "Turn the environment, counter-clockwise from above.", parse_float,
     FIELD(staging.environment_rotation), .minimum = -36000, .maximum = 36000},
    {"env-scale", "V", "Multiply the environment's radiance by V.", parse_float,
     FIELD(staging.environment_scale), .minimum = 1 / MAX_RADIANCE, .maximum = MAX_RADIANCE},
    {"sky", "V", "Replace the environment by uniform radiance V; 0 is none.", parse_sky,
     FIELD(staging), .maximum = MAX_RADIANCE},
    {"ground", NULL, "Stand the scene on a neutral floor that takes its shadow.", option_flag,
     .offset = FIELD(staging.ground)},
};

static const Option device[] = {
    {"device", "auto|cpu|cuda|cuda:N", "auto, the default, takes a GPU if there is one.",
     parse_device, .maximum = INT_MAX},
    {"threads", "N", "CPU threads. Default: one for each core.", option_int,
     FIELD(schedule.threads), .minimum = 1, .maximum = SCHEDULE_MAX_THREADS},
};

static const Option schedule[] = {
    {"tile", "N|WxH", "The tile size, from 16.", parse_tile, FIELD(schedule),
     .minimum = MIN_TILE_SIDE, .maximum = LIMIT_FRAME_SIDE},
    {"streams", "N", "CUDA streams that trace tiles.", option_int, FIELD(schedule.streams),
     .minimum = 1, .maximum = SCHEDULE_MAX_STREAMS},
    {"block", "N", "Threads in a CUDA block: a multiple of 32.", parse_block, FIELD(schedule.block),
     .minimum = WARP_THREADS, .maximum = MAX_BLOCK},
    {"launch", "single|threads|device",
     "Who submits tiles: one host thread, one for each stream, or a parent kernel.", option_choice,
     .offset = FIELD(schedule.launch)},
    {"overlap", "on|off", "Whether tiles are filtered while others are traced.",
     option_second_choice, .offset = FIELD(schedule.no_overlap)},
    {"filter-priority", "same|high", "The priority of the filter's streams.", option_second_choice,
     .offset = FIELD(schedule.high_filter_priority)},
};

static const Option output[] = {
    {"output", "FILE",
     "An image to write: .png, .exr or .pfm. Repeatable. Default: the scene's name with .png, in "
     "the current folder.",
     parse_output, FIELD(outputs), .letter = 'o'},
    {"aov", NULL, "Add raw colour, albedo, normal, depth and variance layers to .exr outputs.",
     option_flag, .offset = FIELD(aov)},
    {"stats", "FILE", "Write the render's figures as JSON.", option_text, .offset = FIELD(stats)},
    {"timeline", "FILE", "Write a Chrome trace of the tiles, which Perfetto opens.", option_text,
     .offset = FIELD(timeline)},
};

static const Option stopping[] = {
    {"time-limit", "SECONDS", "Stop sampling this long after the start, with a whole image.",
     option_real, FIELD(time_limit), .minimum = 0.001, .maximum = INFINITY},
    {"checkpoint", "FILE", "Save progress to FILE, and go on from it if it exists.", option_text,
     .offset = FIELD(checkpoint)},
    {"checkpoint-interval", "SECONDS",
     "The time between saves. Default: 10 s, or as long as keeps saving under 2% of the time.",
     option_optional_real, FIELD(checkpoint_interval), .maximum = INFINITY},
};

const OptionTable render_image_options = OPTION_TABLE("Image", image);
const OptionTable render_staging_options = OPTION_TABLE("Camera and surroundings", staging);
const OptionTable render_device_options = OPTION_TABLE("Device", device);
const OptionTable render_schedule_options =
    OPTION_TABLE("Schedule (by default, chosen from the device and the job)", schedule);
const OptionTable render_output_options = OPTION_TABLE("Output", output);
const OptionTable render_stopping_options = OPTION_TABLE("Long renders", stopping);

const Option *render_option_find(const char *name) {
    const OptionTable *const tables[] = {&render_image_options, &render_staging_options,
                                         &render_device_options, &render_schedule_options};
    const Option *option = NULL;
    for (size_t i = 0; i < COUNT_OF(tables) && !option; i++) {
        option = option_find(tables[i], name);
    }
    return option;
}

OutputPaths render_options_written_paths(const RenderOptions *options) {
    const char *others[RENDER_OTHER_OUTPUTS] = {options->stats, options->timeline,
                                                options->checkpoint};
    OutputPaths written = options->outputs;
    for (int i = 0; i < RENDER_OTHER_OUTPUTS; i++) {
        if (others[i]) {
            written.paths[written.count++] = others[i];
        }
    }
    return written;
}
