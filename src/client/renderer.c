#include "client/renderer.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/thread.h"
#include "client/messages.h"

enum {
    USUAL_STREAMS = 4,
    FILTER_STREAMS = 2,
    QUEUES_FOR_MANY_FRAMES = 8,
    MOST_QUEUES = 32,
};

/* Each hardware queue makes a CUDA context slower to create and destroy, by far more than one
 * frame's few large launches gain from it. Streams that share a queue wait for each other, though,
 * which frames in a pipeline must not. */
static int hardware_queues(const JobOptions *options) {
    const TesseraSchedule *asked = &options->schedule;
    const bool has_many_frames = options->many_scenes ||
                                 options->sequence.views != TESSERA_VIEWS_ONE ||
                                 options->sequence.times != TESSERA_TIMES_ONE;
    if (!has_many_frames && asked->streams == 0 && asked->tile_width == 0) {
        return options->frame.no_denoise ? 1 : 2;
    }
    const int tracing = asked->streams ? asked->streams : USUAL_STREAMS;
    const int filtering =
        asked->launch == TESSERA_LAUNCH_THREADS ? tracing : MIN(tracing, FILTER_STREAMS);
    return MIN(MAX(tracing + filtering, has_many_frames ? QUEUES_FOR_MANY_FRAMES : 0), MOST_QUEUES);
}

/* It gives way to the user's own setting, and a failure costs only speed. */
void renderer_ask_for_queues(const JobOptions *options) {
    char text[16];
    (void)snprintf(text, sizeof text, "%d", hardware_queues(options));
    (void)setenv("CUDA_DEVICE_MAX_CONNECTIONS", text, false);
}

void renderer_share_machine(JobOptions *options, MachineShare share) {
    if (share.place > 0 && options->context.device != TESSERA_DEVICE_CPU &&
        !options->device_is_numbered) {
        renderer_ask_for_queues(options);
        TesseraDeviceInfo devices[MAX_LISTED_GPUS + 1];
        const int gpus = tessera_list_devices(devices, COUNT_OF(devices)) - 1;
        options->context.device_index = gpus > 0 ? devices[share.place % gpus].index : 0;
    }
    if (options->schedule.threads == 0) {
        options->schedule.threads = share.cores;
    }
}

static _Thread_local bool is_environment_reader;

/* The library reads an environment with no notion of strictness, so its warnings fail here. */
static void route_message(void *user, const TesseraMessage *message) {
    Renderer *renderer = user;
    const JobOptions *options = &renderer->options;
    if (is_environment_reader && options->load.strict && message->level == TESSERA_LOG_WARNING) {
        error_format(&renderer->environment_error, STATUS_BAD_INPUT, "%s",
                     message_line(message, false).text);
        error_name_field(&renderer->environment_error, "strict");
    } else {
        options->context.log(options->context.log_user, message);
    }
}

static void read_environment(void *argument) {
    Renderer *renderer = argument;
    is_environment_reader = true;
    renderer->options.view.environment = tessera_environment_load(
        renderer->context, job_environment_file(&renderer->options), &renderer->environment_error);
}

bool renderer_open(Renderer *renderer, const JobOptions *options, Error *error) {
    *renderer = (Renderer){.options = *options,
                           .start = clock_seconds(),
                           .environment_lock = PTHREAD_MUTEX_INITIALIZER};
    JobOptions *own = &renderer->options;
    own->view.environment = NULL;
    if (!job_options_link(own, error)) {
        return false;
    }
    if (!own->context.log) {
        own->context.log = message_print;
        own->context.log_user = own;
    }
    renderer_ask_for_queues(own);
    TesseraContextDesc desc = own->context;
    desc.log = route_message;
    desc.log_user = renderer;
    renderer->context = tessera_context_create(&desc, error);
    if (!renderer->context) {
        return error_explain(error, own);
    }
    if (!job_environment_file(own)) {
        return true;
    }
    renderer->is_reading_environment =
        thread_start(&renderer->environment_reader, read_environment, renderer, error);
    return renderer->is_reading_environment;
}

bool renderer_await_environment(Renderer *renderer, Error *error) {
    pthread_mutex_lock(&renderer->environment_lock);
    if (renderer->is_reading_environment) {
        pthread_join(renderer->environment_reader, NULL);
        renderer->is_reading_environment = false;
    }
    pthread_mutex_unlock(&renderer->environment_lock);
    if (renderer->environment_error.status == STATUS_OK) {
        return true;
    }
    *error = renderer->environment_error;
    return error_explain(error, &renderer->options);
}

const TesseraDeviceInfo *renderer_device(Renderer *renderer, Error *error) {
    const TesseraDeviceInfo *device = tessera_context_device(renderer->context, error);
    if (!device) {
        (void)error_explain(error, &renderer->options);
    }
    return device;
}

void renderer_close(Renderer *renderer) {
    if (renderer->context) {
        Error unused;
        (void)renderer_await_environment(renderer, &unused);
        tessera_environment_release(renderer->options.view.environment);
        tessera_context_release(renderer->context);
        renderer->context = NULL;
    }
}

static TesseraScene *read_scene(const Renderer *renderer, const char *path, const char *folder,
                                Error *error) {
    TesseraLoadDesc desc = renderer->options.load;
    desc.checkpoint = renderer->options.frame.checkpoint;
    char *own_folder = path_beside(path, ".", error);
    if (renderer->options.confinement == CONFINEMENT_ON) {
        desc.confine_to = folder ? folder : own_folder;
    }
    TesseraScene *scene =
        own_folder ? tessera_scene_load(renderer->context, path, &desc, error) : NULL;
    free(own_folder);
    return scene;
}

bool renderer_load(Renderer *renderer, const char *path, const char *folder, LoadedSequence *staged,
                   Error *error) {
    *staged = (LoadedSequence){.load_start = clock_seconds()};
    staged->scene = read_scene(renderer, path, folder, error);
    const bool is_loaded = staged->scene && renderer_await_environment(renderer, error);
    staged->compile_start = clock_seconds();
    if (is_loaded) {
        staged->sequence =
            tessera_sequence_create(staged->scene, &renderer->options.sequence, error);
    }
    staged->compile_end = clock_seconds();
    return staged->sequence || error_explain(error, &renderer->options);
}

void loaded_sequence_release(LoadedSequence *staged) {
    tessera_sequence_release(staged->sequence);
    tessera_scene_release(staged->scene);
    staged->sequence = NULL;
    staged->scene = NULL;
}
