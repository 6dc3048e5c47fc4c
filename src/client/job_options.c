#include "client/job_options.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/path.h"

#define FIELD(name) offsetof(JobOptions, name)
#define MAX_STOPS 64.0
#define MAX_RADIANCE 1e12
#define MAX_COORDINATE 1e18
#define MAX_SECONDS 1e9

#define GUIDE_LAYERS                                                                               \
    (TESSERA_LAYER_BIT(TESSERA_LAYER_RAW) | TESSERA_LAYER_BIT(TESSERA_LAYER_GUIDE_ALBEDO) |        \
     TESSERA_LAYER_BIT(TESSERA_LAYER_GUIDE_NORMAL) |                                               \
     TESSERA_LAYER_BIT(TESSERA_LAYER_GUIDE_DISTANCE) | TESSERA_LAYER_BIT(TESSERA_LAYER_VARIANCE))

/* The library has these limits too. Here they refuse a typing error before a scene is read. */
enum {
    MAX_FRAME_SIDE = 32768,
    MAX_FRAME_PIXELS = 1 << 28,
    MAX_SPP = 1 << 21,
    MAX_DEPTH = 10000,
    MAX_VIEWS = 100000,
    MAX_STREAMS = 64,
    MIN_TILE_SIDE = 16,
    WARP_THREADS = 32,
    MAX_BLOCK = 1024,
};

static bool expected(const char *what, Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "expected %s", what);
}

/* What follows `prefix` in any letter case, or NULL if `text` does not start with it. */
static const char *after(const char *prefix, const char *text) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool parse_float(const Option *option, const char *text, void *field, Error *error) {
    double number = 0;
    if (!option_real(option, text, &number, error)) {
        return false;
    }
    *(float *)field = (float)number;
    return true;
}

static bool parse_unsigned(const Option *option, const char *text, void *field, Error *error) {
    OptionalNumber number = {0};
    if (!option_optional_int(option, text, &number, error)) {
        return false;
    }
    *(uint32_t *)field = (uint32_t)number.value;
    return true;
}

static bool parse_resolution(const Option *option, const char *text, void *field, Error *error) {
    double sides[2];
    if (!option_read_numbers(option, text, "xX", true, sides, 2) ||
        sides[0] * sides[1] > MAX_FRAME_PIXELS) {
        return error_set(error, STATUS_BAD_INPUT,
                         "expected WxH, such as 1920x1080, with sides from 1 to %d and at most %d "
                         "pixels",
                         MAX_FRAME_SIDE, MAX_FRAME_PIXELS);
    }
    TesseraViewDesc *view = field;
    view->width = (int)sides[0];
    view->height = (int)sides[1];
    return true;
}

static bool parse_max_depth(const Option *option, const char *text, void *field, Error *error) {
    TesseraFrameDesc *frame = field;
    frame->has_max_depth = parse_unsigned(option, text, &frame->max_depth, error);
    return frame->has_max_depth;
}

static bool parse_crop(const Option *option, const char *text, void *field, Error *error) {
    double numbers[4];
    if (!option_read_numbers(option, text, ",", true, numbers, 4) || numbers[2] < 1 ||
        numbers[3] < 1) {
        return expected("X,Y,W,H in pixels from the top left, such as 60,30,100,64", error);
    }
    for (int i = 0; i < 4; i++) {
        ((int *)field)[i] = (int)numbers[i];
    }
    return true;
}

static bool parse_background(const Option *option, const char *text, void *field, Error *error) {
    (void)option;
    const char *digits = strcasecmp(text, "white") == 0   ? "ffffff"
                         : strcasecmp(text, "black") == 0 ? "000000"
                                                          : text + (text[0] == '#');
    if (strlen(digits) != strlen("rrggbb") || digits[strspn(digits, "0123456789abcdefABCDEF")]) {
        return expected("white, black, or '#rrggbb' in quotes", error);
    }
    const unsigned long colour = strtoul(digits, NULL, 16);
    TesseraFrameDesc *frame = field;
    frame->has_background = true;
    for (int i = 0; i < 3; i++) {
        frame->background[i] = (uint8_t)(colour >> CHAR_BIT * (2 - i));
    }
    return true;
}

static bool parse_exposure(const Option *option, const char *text, void *field, Error *error) {
    const bool is_automatic = strcasecmp(text, "auto") == 0;
    double stops = 0;
    if (!is_automatic && !option_read_numbers(option, text, "", false, &stops, 1)) {
        return error_set(error, STATUS_BAD_INPUT, "expected auto, or stops from %g to %g",
                         option->minimum, option->maximum);
    }
    TesseraFrameDesc *frame = field;
    frame->exposure_mode = is_automatic ? TESSERA_EXPOSURE_AUTO : TESSERA_EXPOSURE_FIXED;
    frame->exposure = (float)stops;
    return true;
}

static bool parse_tone_map(const Option *option, const char *text, void *field, Error *error) {
    int choice = 0;
    if (!option_choice(option, text, &choice, error)) {
        return false;
    }
    *(TesseraToneMap *)field = TESSERA_TONE_MAP_CLAMP + choice;
    return true;
}

static bool parse_confinement(const Option *option, const char *text, void *field, Error *error) {
    (void)text, (void)error;
    *(Confinement *)field = after("no-", option->name) ? CONFINEMENT_OFF : CONFINEMENT_ON;
    return true;
}

static bool parse_look_at(const Option *option, const char *text, void *field, Error *error) {
    JobOptions *options = field;
    options->has_look_at =
        option_read_numbers(option, text, ",", false, options->look_at, COUNT_OF(options->look_at));
    return options->has_look_at ||
           expected("nine numbers for eye, target and up, such as 0,1,5,0,0,0,0,1,0", error);
}

static bool parse_sky(const Option *option, const char *text, void *field, Error *error) {
    TesseraViewDesc *view = field;
    view->has_sky = parse_float(option, text, &view->sky, error);
    return view->has_sky;
}

/* "N", or for an orbit also "N:DEG". */
static bool read_generated_views(const char *text, TesseraSequenceDesc *sequence) {
    static const Option range = {.minimum = -90, .maximum = MAX_VIEWS};
    double numbers[2] = {0};
    sequence->has_elevation = sequence->views == TESSERA_VIEWS_ORBIT && strchr(text, ':');
    if (!option_read_numbers(&range, text, ":", false, numbers, 1 + sequence->has_elevation) ||
        numbers[0] < 1 || numbers[0] != floor(numbers[0]) || numbers[1] > 90) {
        return false;
    }
    sequence->view_count = (uint32_t)numbers[0];
    sequence->elevation = numbers[1];
    return true;
}

static bool parse_views(const Option *option, const char *text, void *field, Error *error) {
    static const char *const generated[] = {[TESSERA_VIEWS_ORBIT] = "orbit:",
                                            [TESSERA_VIEWS_SPHERE] = "sphere:",
                                            [TESSERA_VIEWS_UPPER] = "upper:"};
    (void)option;
    TesseraSequenceDesc *sequence = field;
    sequence->view_count = 0;
    sequence->has_elevation = false;
    const bool is_file = path_has_suffix(text, ".json");
    sequence->poses_path = is_file ? text : NULL;
    if (is_file || strcasecmp(text, "cameras") == 0) {
        sequence->views = is_file ? TESSERA_VIEWS_POSES : TESSERA_VIEWS_CAMERAS;
        return true;
    }
    for (TesseraViewSet set = TESSERA_VIEWS_ORBIT; set <= TESSERA_VIEWS_UPPER; set++) {
        const char *numbers = after(generated[set], text);
        sequence->views = set;
        if (numbers && read_generated_views(numbers, sequence)) {
            return true;
        }
    }
    return error_set(error, STATUS_BAD_INPUT,
                     "expected orbit:N, orbit:N:DEG, sphere:N, upper:N, cameras or FILE.json, with "
                     "N from 1 to %d and DEG from -90 to 90",
                     MAX_VIEWS);
}

static bool parse_time(const Option *option, const char *text, void *field, Error *error) {
    JobOptions *options = field;
    const char *rate = after("all:", text);
    const bool is_range = !rate && strchr(text, ':');
    double numbers[3] = {0}; /* From, to and rate. */
    const bool is_read = rate ? option_read_numbers(option, rate, "", false, &numbers[2], 1)
                              : option_read_numbers(option, text, ":", false, numbers,
                                                    is_range ? (int)COUNT_OF(numbers) : 1);
    if (!is_read || ((rate || is_range) && numbers[2] <= 0) ||
        (is_range && numbers[1] <= numbers[0])) {
        return expected("T, FROM:TO:FPS or all:FPS, with TO after FROM, such as 0:2:24", error);
    }
    TesseraSequenceDesc *sequence = &options->sequence;
    sequence->times = rate ? TESSERA_TIMES_ALL : is_range ? TESSERA_TIMES_RANGE : TESSERA_TIMES_ONE;
    sequence->time_from = is_range ? numbers[0] : 0;
    sequence->time_to = numbers[1];
    sequence->frames_per_second = numbers[2];
    options->world.has_time = sequence->times == TESSERA_TIMES_ONE;
    options->world.time = options->world.has_time ? numbers[0] : 0;
    return true;
}

static bool parse_device(const Option *option, const char *text, void *field, Error *error) {
    JobOptions *options = field;
    const char *number = after("cuda:", text);
    options->context.device = TESSERA_DEVICE_CUDA;
    options->context.device_index = 0;
    options->device_is_numbered = number != NULL;
    return number ? option_int(option, number, &options->context.device_index, error)
                  : option_choice(option, text, &options->context.device, error);
}

static bool parse_tile(const Option *option, const char *text, void *field, Error *error) {
    const int count = strpbrk(text, "xX") ? 2 : 1;
    double sides[2];
    if (!option_read_numbers(option, text, "xX", true, sides, count)) {
        return error_set(error, STATUS_BAD_INPUT, "expected N or WxH, with sides from %g to %g",
                         option->minimum, option->maximum);
    }
    TesseraSchedule *schedule = field;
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
    ImageNames *images = field;
    if (images->count == JOB_MAX_IMAGES) {
        return error_set(error, STATUS_BAD_INPUT, "at most %d images can be written",
                         JOB_MAX_IMAGES);
    }
    return option_text(option, text, &images->patterns[images->count++], error);
}

static bool parse_layers(const Option *option, const char *text, void *field, Error *error) {
    (void)option;
    uint32_t chosen = 0;
    if (!option_read_set("depth|normal|albedo|object|material|samples|error", text, &chosen,
                         error)) {
        return false;
    }
    static const TesseraLayer layers[] = {
        TESSERA_LAYER_DEPTH,    TESSERA_LAYER_NORMAL,  TESSERA_LAYER_ALBEDO, TESSERA_LAYER_OBJECT,
        TESSERA_LAYER_MATERIAL, TESSERA_LAYER_SAMPLES, TESSERA_LAYER_ERROR};
    *(uint32_t *)field = 0;
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        *(uint32_t *)field |= (chosen >> i & 1) << layers[i];
    }
    return true;
}

static bool parse_interval(const Option *option, const char *text, void *field, Error *error) {
    TesseraFrameDesc *frame = field;
    frame->has_checkpoint_interval = option_real(option, text, &frame->checkpoint_interval, error);
    return frame->has_checkpoint_interval;
}

static const Option image[] = {
    {"spp", "N", "Samples for each pixel. Default: the scene's; 64 for a model.", parse_unsigned,
     FIELD(frame.spp), .minimum = 1, .maximum = MAX_SPP},
    {"adaptive", NULL, "Make --spp a budget for the mean, spent where the picture gains most.",
     option_flag, .offset = FIELD(frame.adaptive)},
    {"noise", "V",
     "Sample adaptively until the estimated relative error is under V, such as 0.02. --spp is then "
     "a cap, by default of 16384.",
     parse_float, FIELD(frame.noise), .minimum = 1e-6, .maximum = 1},
    {"resolution", "WxH", "The size of the full frame. Default: the scene's; 1280x720 for a model.",
     parse_resolution, FIELD(view), .minimum = 1, .maximum = MAX_FRAME_SIDE},
    {"max-depth", "N", "The most scatterings on a path. Default: the scene's; 12 for a model.",
     parse_max_depth, FIELD(frame), .maximum = MAX_DEPTH},
    {"seed", "N", "Chooses the random numbers, and turns a sphere of views. Default: 0.",
     parse_unsigned, FIELD(frame.seed), .maximum = UINT32_MAX},
    {"sampler", "sobol|independent", "Owen-scrambled Sobol points (the default), or Philox.",
     option_choice, .offset = FIELD(frame.sampler)},
    {"guide", "auto|on|off",
     "Learn where light comes from, and send paths there. Default: auto, where that pays.",
     option_choice, .offset = FIELD(frame.guiding)},
    {"crop", "X,Y,W,H", "Write only this part of the frame, in pixels from the top left.",
     parse_crop, FIELD(frame.crop), .maximum = MAX_FRAME_SIDE},
    {"denoise", "fft|off", "Applies to every output. Default: fft.", option_second_choice,
     .offset = FIELD(frame.no_denoise)},
    {"transparent", NULL, "Leave the background out, and write alpha.", option_flag,
     .offset = FIELD(frame.transparent)},
    {"background", "COLOUR",
     "white, black or '#rrggbb': exactly that colour in PNG and JPEG. The environment still "
     "lights.",
     parse_background, .offset = FIELD(frame)},
    {"see-through", NULL, "With --transparent or --background, glass shows the background.",
     option_flag, .offset = FIELD(frame.see_through)},
    {"exposure", "EV|auto", "Brighten PNG and JPEG by EV stops. Default: 0; auto for a model.",
     parse_exposure, FIELD(frame), .minimum = -MAX_STOPS, .maximum = MAX_STOPS},
    {"tonemap", "clamp|aces|neutral", "For PNG and JPEG. Default: clamp; neutral for a model.",
     parse_tone_map, .offset = FIELD(frame.tone_map)},
    {"clamp", "V", "Limit indirect samples to V, which trades fireflies for bias.", parse_float,
     FIELD(frame.clamp), .minimum = 1 / MAX_RADIANCE, .maximum = MAX_RADIANCE},
};

static const Option reading[] = {
    {"strict", NULL, "Refuse a scene with anything that would be ignored or replaced.", option_flag,
     .offset = FIELD(load.strict)},
    {"confine", NULL,
     "Read no file outside the scene's folder. The default in batch, where an input folder is the "
     "limit.",
     parse_confinement, .offset = FIELD(confinement)},
    {"no-confine", NULL, "Read whatever files the scene names.", parse_confinement,
     .offset = FIELD(confinement)},
};

static const Option staging[] = {
    {"camera", "NAME|INDEX",
     "One of the scene's cameras; 'auto' frames a whole model. Default: the first.", option_text,
     .offset = FIELD(view.camera)},
    {"look-at", "EX,EY,EZ,TX,TY,TZ,UX,UY,UZ", "Place the camera by eye, target and up.",
     parse_look_at, .minimum = -MAX_COORDINATE, .maximum = MAX_COORDINATE},
    {"fov", "DEG", "The camera's angle across the shorter side.", parse_float, FIELD(view.fov),
     .minimum = 0.001, .maximum = 179.9},
    {"up", "auto|y|z",
     "The axis that points up, for the default camera, the environment and the floor.",
     option_choice, .offset = FIELD(world.up)},
    {"env", "FILE",
     "Replace the environment by a 2:1 lat-long or square equal-area map; 'studio' names the "
     "built-in light.",
     option_text, .offset = FIELD(environment)},
    {"env-rotate", "DEG", "Turn the environment, counter-clockwise from above.", parse_float,
     FIELD(view.environment_rotation), .minimum = -36000, .maximum = 36000},
    {"env-scale", "V", "Multiply the environment's radiance by V.", parse_float,
     FIELD(view.environment_scale), .minimum = 1 / MAX_RADIANCE, .maximum = MAX_RADIANCE},
    {"sky", "V", "Replace the environment by uniform radiance V; 0 is none.", parse_sky,
     FIELD(view), .maximum = MAX_RADIANCE},
    {"no-lights", NULL, "Leave out the file's point, spot and directional lights.", option_flag,
     .offset = FIELD(world.no_lights)},
    {"ground", NULL, "Stand the scene on a neutral floor that takes its shadow.", option_flag,
     .offset = FIELD(ground)},
    {"shadow", NULL,
     "Stand it on a floor that is seen only by its shadow, under --transparent or --background.",
     option_flag, .offset = FIELD(shadow)},
    {"variant", "NAME|INDEX", "A glTF material variant.", option_text,
     .offset = FIELD(load.variant)},
};

static const Option sequence[] = {
    {"views", "SET",
     "orbit:N[:DEG] round the up axis, sphere:N, upper:N, the scene's own cameras, or the poses in "
     "FILE.json.",
     parse_views, .offset = FIELD(sequence)},
    {"distance", "D",
     "From generated cameras to the centre. Default: the least that shows the whole scene.",
     option_real, FIELD(sequence.distance), .minimum = 1 / MAX_COORDINATE,
     .maximum = MAX_COORDINATE},
    {"normalize", NULL, "Centre the bounds on the origin, and scale their longest side to 1.",
     option_flag, .offset = FIELD(sequence.normalize)},
    {"time", "T|FROM:TO:FPS|all:FPS",
     "The scene at T seconds, or frames from FROM up to but not including TO.", parse_time,
     .minimum = -MAX_SECONDS, .maximum = MAX_SECONDS},
    {"animation", "NAME|INDEX", "The animation that --time plays. Default: the first.", option_text,
     .offset = FIELD(world.animation)},
};

static const Option device[] = {
    {"device", "auto|cpu|cuda|cuda:N", "auto, the default, takes a GPU if there is one.",
     parse_device, .maximum = INT_MAX},
    {"threads", "N", "CPU threads. Default: one for each core.", option_int,
     FIELD(schedule.threads), .minimum = 1, .maximum = JOB_MAX_THREADS},
};

static const Option schedule[] = {
    {"tile", "N|WxH", "The tile size, from 16.", parse_tile, FIELD(schedule),
     .minimum = MIN_TILE_SIDE, .maximum = MAX_FRAME_SIDE},
    {"streams", "N", "CUDA streams that trace tiles.", option_int, FIELD(schedule.streams),
     .minimum = 1, .maximum = MAX_STREAMS},
    {"block", "N", "Threads in a CUDA block: a multiple of 32.", parse_block, FIELD(schedule.block),
     .minimum = WARP_THREADS, .maximum = MAX_BLOCK},
    {"launch", "single|threads|device",
     "Who submits tiles: one host thread, one for each stream, or a parent kernel.", option_choice,
     .offset = FIELD(schedule.launch)},
    {"overlap", "on|off", "off loads, traces, filters and writes one after another.",
     option_second_choice, .offset = FIELD(schedule.no_overlap)},
    {"filter-priority", "same|high", "The priority of the filter's streams.", option_second_choice,
     .offset = FIELD(schedule.high_filter_priority)},
};

static const Option output[] = {
    {"output", "FILE",
     "An image to write: .png, .jpg, .exr or .pfm. Repeatable. {view}, {time} and {frame} become "
     "000, 001... Default: the scene's name with .png, in the current folder.",
     parse_output, FIELD(images), .letter = 'o'},
    {"poses", "FILE", "Write the cameras as a transforms.json, after the frames.", option_text,
     .offset = FIELD(poses)},
};

static const Option format[] = {
    {"quality", "N", "Of JPEG files, from 1 to 100.", option_int, FIELD(quality), .minimum = 1,
     .maximum = 100},
    {"aov", NULL, "Add raw colour, albedo, normal, depth and variance layers to .exr outputs.",
     option_flag, .offset = FIELD(aov)},
    {"layers", "LIST",
     "Any of depth, normal, albedo, object, material, samples and error, each as STEM_LAYER.EXT "
     "beside a frame's first image.",
     parse_layers, .offset = FIELD(layers)},
    {"layer-format", "exr|npy|png", "For --layers. Default: exr.", option_choice,
     .offset = FIELD(layer_format)},
    {"poses-format", "nerfstudio|nerf",
     "nerf leaves extensions off the paths, as Blender-style loaders need.", option_choice,
     .offset = FIELD(poses_format)},
};

static const Option report[] = {
    {"stats", "FILE", "Write the job's figures as JSON.", option_text, .offset = FIELD(stats)},
    {"timeline", "FILE", "Write a Chrome trace of host stages and tiles, which Perfetto opens.",
     option_text, .offset = FIELD(timeline)},
};

static const Option stopping[] = {
    {"time-limit", "SECONDS",
     "Stop sampling this long after the start, with a whole image. Of many frames, each gets this "
     "long.",
     option_real, FIELD(frame.time_limit), .minimum = 0.001, .maximum = INFINITY},
    {"checkpoint", "FILE", "Save progress to FILE, and go on from it if it exists.", option_text,
     .offset = FIELD(frame.checkpoint)},
    {"checkpoint-interval", "SECONDS",
     "The time between saves. Default: 10 s, or as long as keeps saving under 2% of the time.",
     parse_interval, FIELD(frame), .maximum = INFINITY},
};

const OptionTable job_image_options = OPTION_TABLE("Image", image);
const OptionTable job_reading_options = OPTION_TABLE("Reading scenes", reading);
const OptionTable job_staging_options = OPTION_TABLE("Camera and surroundings", staging);
const OptionTable job_sequence_options = OPTION_TABLE("Many frames", sequence);
const OptionTable job_device_options = OPTION_TABLE("Device", device);
const OptionTable job_schedule_options =
    OPTION_TABLE("Schedule (by default, chosen from the device and the job)", schedule);
const OptionTable job_output_options = OPTION_TABLE("Output", output);
const OptionTable job_format_options = OPTION_TABLE("Layers and formats", format);
const OptionTable job_report_options = OPTION_TABLE("Reports", report);
const OptionTable job_stopping_options = OPTION_TABLE("Long renders", stopping);

const Option *job_option_find(const char *name) {
    const OptionTable *const tables[] = {&job_image_options,   &job_reading_options,
                                         &job_staging_options, &job_sequence_options,
                                         &job_device_options,  &job_schedule_options};
    const Option *option = NULL;
    for (size_t i = 0; i < COUNT_OF(tables) && !option; i++) {
        option = option_find(tables[i], name);
    }
    return option;
}

const char *job_environment_file(const JobOptions *options) {
    const char *name = options->environment;
    return name && strcmp(name, "studio") != 0 ? name : NULL;
}

static bool check_agreement(const JobOptions *options, Error *error) {
    if (options->environment && options->view.has_sky) {
        return error_set(error, STATUS_BAD_INPUT,
                         "--env and --sky both replace the environment; give only one");
    }
    if (options->ground && options->shadow) {
        return error_set(error, STATUS_BAD_INPUT,
                         "--ground and --shadow both add a floor; give only one");
    }
    if (options->world.animation && !options->world.has_time &&
        options->sequence.times == TESSERA_TIMES_ONE) {
        return error_set(error, STATUS_BAD_INPUT,
                         "--animation needs --time, such as --time 0.5 or --time all:24");
    }
    return true;
}

bool job_options_link(JobOptions *options, Error *error) {
    options->schedule.size = sizeof options->schedule;

    options->context.size = sizeof options->context;
    options->context.threads = options->schedule.threads;
    options->context.likely_schedule = &options->schedule;
    options->context.likely_no_denoise = options->frame.no_denoise;

    options->load.size = sizeof options->load;
    options->load.for_checkpoints = options->frame.checkpoint || options->frame.cluster;

    options->world.size = sizeof options->world;
    options->world.floor = options->shadow   ? TESSERA_FLOOR_SHADOW
                           : options->ground ? TESSERA_FLOOR_GROUND
                                             : TESSERA_FLOOR_NONE;

    options->view.size = sizeof options->view;
    options->view.look_at = options->has_look_at ? options->look_at : NULL;
    options->view.studio = options->environment && !job_environment_file(options);

    options->sequence.size = sizeof options->sequence;
    options->sequence.world = &options->world;
    options->sequence.view = &options->view;
    options->sequence.seed = options->frame.seed;

    options->frame.size = sizeof options->frame;
    options->frame.schedule = &options->schedule;
    options->frame.layers = options->layers | (options->aov ? GUIDE_LAYERS : 0);
    options->frame.record_spans = options->stats || options->timeline;
    return check_agreement(options, error);
}
