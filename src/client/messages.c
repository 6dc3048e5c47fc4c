#include "client/messages.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "client/progress.h"

/* Where JobOptions shows that the user gave an option. */
#define GIVEN(member) offsetof(JobOptions, member), sizeof((JobOptions *)0)->member
#define LISTED "`tessera info` lists them"

typedef struct FieldWording {
    const char *field, *flag;
    size_t offset, size; /* An option with no size is never blamed. */
    const char *hint;    /* Follows an error that the user's own value caused. */
    const char *remedy;  /* Follows any other message. Default: "see" and the flag. */
} FieldWording;

static const FieldWording wordings[] = {
    {"device", "--device", .remedy = "--device cpu needs no GPU"},
    {"device_index", "--device", .remedy = LISTED},
    {"threads", "--threads", GIVEN(schedule.threads), .hint = NULL},
    {"tile_width", "--tile", GIVEN(schedule.tile_width), .hint = NULL},
    {"tile_height", "--tile", GIVEN(schedule.tile_height), .hint = NULL},
    {"streams", "--streams", GIVEN(schedule.streams), .hint = NULL},
    {"block", "--block", GIVEN(schedule.block), .hint = NULL},
    {"launch", "--launch", GIVEN(schedule.launch), .hint = NULL},
    {"strict", "--strict", .remedy = "without --strict it is only a warning"},
    {"confine_to", "--confine", .remedy = "--no-confine allows it"},
    {"variant", "--variant", GIVEN(load.variant), .hint = LISTED},
    {"up", "--up", GIVEN(world.up), .hint = NULL},
    {"floor", "--ground or --shadow", .remedy = NULL},
    {"no_lights", "--no-lights", .remedy = "--no-lights puts the studio's light in their place"},
    {"animation", "--animation", GIVEN(world.animation), .hint = LISTED},
    {"time", "--time", GIVEN(world.has_time), .hint = NULL},
    {"width", "--resolution", GIVEN(view.width), .hint = NULL},
    {"height", "--resolution", GIVEN(view.height), .hint = NULL},
    {"camera", "--camera", GIVEN(view.camera), LISTED, "--camera auto frames a whole model"},
    {"look_at", "--look-at", GIVEN(has_look_at), .remedy = "place the camera with --look-at"},
    {"fov", "--fov", GIVEN(view.fov), .hint = NULL},
    {"environment", "--env", GIVEN(environment), .hint = NULL},
    {"studio", "--env studio", .remedy = "--env studio lights it"},
    {"sky", "--sky", GIVEN(view.has_sky), .hint = NULL},
    {"environment_rotation", "--env-rotate", GIVEN(view.environment_rotation), .hint = NULL},
    {"environment_scale", "--env-scale", GIVEN(view.environment_scale), .hint = NULL},
    {"views", "--views", GIVEN(sequence.views), .hint = NULL},
    {"view_count", "--views", GIVEN(sequence.views), .hint = NULL},
    {"elevation", "--views", GIVEN(sequence.views), .hint = NULL},
    {"poses_path", "--views", GIVEN(sequence.views), .hint = NULL},
    {"distance", "--distance", GIVEN(sequence.distance), .hint = NULL},
    {"normalize", "--normalize", GIVEN(sequence.normalize), .hint = NULL},
    {"times", "--time", GIVEN(sequence.times), .hint = NULL},
    {"time_from", "--time", GIVEN(sequence.times), .hint = NULL},
    {"time_to", "--time", GIVEN(sequence.times), .hint = NULL},
    {"frames_per_second", "--time", GIVEN(sequence.times), .hint = NULL},
    {"spp", "--spp", GIVEN(frame.spp), .hint = NULL},
    {"max_depth", "--max-depth", GIVEN(frame.has_max_depth), .hint = NULL},
    {"crop", "--crop", GIVEN(frame.crop), .remedy = "replace it with --crop"},
    {"clamp", "--clamp", GIVEN(frame.clamp), .hint = NULL},
    {"no_denoise", "--denoise", .remedy = "--denoise off does without"},
    {"transparent", "--transparent", .remedy = "add --transparent or --background"},
    {"see_through", "--see-through", GIVEN(frame.see_through), .hint = NULL},
    {"background", "--background", GIVEN(frame.has_background), .hint = NULL},
    {"layers", "--layers", GIVEN(layers), .hint = NULL},
    {"exposure", "--exposure", GIVEN(frame.exposure_mode), .hint = NULL},
    {"time_limit", "--time-limit", GIVEN(frame.time_limit), .hint = NULL},
    {"checkpoint", "--checkpoint", .remedy = NULL},
    {"with_guides", "--aov", .remedy = NULL},
    {"quality", "--quality", GIVEN(quality), .hint = NULL},
};

/* What makes a job smaller, where there was no room for it. */
static const FieldWording savings[] = {
    {"device", .remedy = "use a GPU with more, or --device cpu"},
    {"streams", .remedy = "use fewer --streams, or --denoise off"},
    {"width", .remedy = "lower --resolution, or render it in parts with --crop"},
    {"crop", .remedy = "lower --resolution, or render it in parts with --crop"},
};

static const FieldWording *find_wording(const FieldWording *table, size_t count,
                                        const char *field) {
    for (size_t i = 0; field && i < count; i++) {
        if (strcmp(table[i].field, field) == 0) {
            return &table[i];
        }
    }
    return NULL;
}

static void line_add(MessageLine *line, const char *format, ...) PRINTF_LIKE(2);

static void line_add(MessageLine *line, const char *format, ...) {
    const size_t length = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line->text + length, sizeof line->text - length, format, arguments);
    va_end(arguments);
}

static void line_add_remedy(MessageLine *line, const FieldWording *wording) {
    if (wording && wording->remedy) {
        line_add(line, "; %s", wording->remedy);
    } else if (wording) {
        line_add(line, "; see %s", wording->flag);
    }
}

static bool is_given(const FieldWording *wording, const JobOptions *options) {
    const char *bytes = (const char *)options + wording->offset;
    for (size_t i = 0; i < wording->size; i++) {
        if (bytes[i] != 0) {
            return true;
        }
    }
    return false;
}

bool error_explain(Error *error, const JobOptions *options) {
    const FieldWording *saving = find_wording(savings, COUNT_OF(savings), error->field);
    const FieldWording *wording = error->out_of_memory && saving
                                      ? saving
                                      : find_wording(wordings, COUNT_OF(wordings), error->field);
    MessageLine line = {""};
    if (wording && is_given(wording, options)) {
        line_add(&line, "%s: %s", wording->flag, error->message);
        if (wording->hint) {
            line_add(&line, "; %s", wording->hint);
        }
    } else {
        line_add(&line, "%s", error->message);
        line_add_remedy(&line, wording);
    }
    memcpy(error->message, line.text, sizeof error->message);
    error->field[0] = '\0';
    return false;
}

MessageLine message_line(const TesseraMessage *message, bool is_labelled) {
    MessageLine line = {""};
    line_add(&line, "%s%s%s%s", message->place, message->place[0] ? ": " : "",
             is_labelled && message->level == TESSERA_LOG_WARNING ? "warning: " : "",
             message->text);
    line_add_remedy(&line, find_wording(wordings, COUNT_OF(wordings), message->field));
    if (message->count > 1) {
        line_add(&line, " (%zu times)", message->count);
    }
    return line;
}

void message_print(void *options, const TesseraMessage *message) {
    const JobOptions *job = options;
    if (!job->no_warnings && (message->level == TESSERA_LOG_WARNING || !job->quiet)) {
        progress_make_way();
        fprintf(stderr, "%s\n", message_line(message, true).text);
    }
}

MessageLine chosen_flags(const TesseraViewInfo *view, const TesseraFrameInfo *frame) {
    MessageLine line = {""};
    const double *at = view->look_at;
    if (view->chose_camera) {
        line_add(&line, " --camera 0");
    }
    if (view->chose_look_at) {
        line_add(&line, " --look-at %.12g,%.12g,%.12g,%.12g,%.12g,%.12g,%g,%g,%g", at[0], at[1],
                 at[2], at[3], at[4], at[5], at[6], at[7], at[8]);
    }
    if (view->chose_fov) {
        line_add(&line, " --fov %g", view->fov);
    }
    if (view->chose_studio) {
        line_add(&line, " --env studio");
    }
    if (view->chose_environment_scale) {
        line_add(&line, " --env-scale %g", view->environment_scale);
    }
    if (frame && frame->chose_exposure) {
        line_add(&line, " --exposure %g", frame->exposure);
    }
    memmove(line.text, line.text + (line.text[0] == ' '), sizeof line.text - 1);
    return line;
}

MessageLine discarded_samples_line(uint64_t count) {
    MessageLine line = {""};
    line_add(&line,
             "%" PRIu64
             " sample%s not finite, or too bright for the film, so some light is missing",
             count, count == 1 ? " was" : "s were");
    return line;
}
