#include "client/conveyor.h"

#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "client/conveyor_plan.h"
#include "client/messages.h"
#include "client/stop_signal.h"

#define POLL_SECONDS 0.02

enum {
    FIRST_LOADERS = 3, /* More would hold up the first scene, and the device's start. */
    CPU_LOADERS = 4,
    GPU_LOADERS = 16,
    GPU_QUEUED_FRAMES = 8,
    MOST_WRITERS = 8,
    CPU_FRAMES = 4, /* Its threads do every stage, so there is only a tail to fill. */
    MOST_THREADS = GPU_LOADERS + GPU_QUEUED_FRAMES + MOST_WRITERS + 2,

    /* Scenes may fill a quarter of the memory, and frames an eighth. */
    MEMORY_PER_SCENE_BYTE = 4,
    MEMORY_PER_FRAME_BYTE = 8,
    LOADED_BYTES_PER_FILE_BYTE = 16, /* A guess: most of a model's file is packed textures. */
};

typedef struct Conveyor {
    Renderer *renderer;
    const JobOptions *options;
    const ConveyorClient *client;
    JobRecord *record;
    int cores, most_threads;

    pthread_mutex_t lock; /* Over the rest, and over the plan's part of each scene. */
    pthread_cond_t has_work;
    ConveyorPlan plan;
    size_t scenes_taken;
    pthread_t threads[MOST_THREADS]; /* Besides the caller's. */
    int threads_started, threads_numbered, idle_threads;
    Error failure;
} Conveyor;

static _Thread_local int thread_number;
static _Thread_local const ConveyedScene *current_scene;

const ConveyedScene *conveyor_current_scene(void) {
    return current_scene;
}

static void work(void *argument);

/* With the lock. Each thread that takes a task summons the next, so there are only as many as the
 * job needs. If none can be started, those that there are do the work. */
static void summon_thread(Conveyor *conveyor) {
    Error unused;
    if (conveyor_plan_peek(&conveyor->plan).kind == TASK_NONE) {
        return;
    }
    if (conveyor->idle_threads > 0) {
        pthread_cond_signal(&conveyor->has_work);
    } else if (conveyor->threads_started + 1 < conveyor->most_threads &&
               thread_start(&conveyor->threads[conveyor->threads_started], work, conveyor,
                            &unused)) {
        conveyor->threads_started++;
    }
}

/* `device` is NULL until it has started. */
static ConveyorLimits limits_for(const Conveyor *conveyor, const TesseraDeviceInfo *device) {
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    int loaders = FIRST_LOADERS, frames = 1;
    if (device) {
        const bool is_gpu = device->kind == TESSERA_DEVICE_CUDA;
        const int writers = MIN(howmany(conveyor->cores, 2), MOST_WRITERS);
        memory = MIN(memory, device->memory_bytes);
        loaders = is_gpu ? GPU_LOADERS : CPU_LOADERS;
        frames = is_gpu ? GPU_QUEUED_FRAMES + writers : CPU_FRAMES;
    }
    return (ConveyorLimits){
        .loaders = MIN(conveyor->cores, loaders),
        /* A frame's time limit would run out while it waited behind others. */
        .frames = conveyor->options->frame.time_limit > 0 ? 1 : frames,
        .scene_bytes = memory / MEMORY_PER_SCENE_BYTE,
        .frame_bytes = memory / MEMORY_PER_FRAME_BYTE,
    };
}

/* `failure` is NULL for a signal. */
static void end_job(Conveyor *conveyor, const Error *failure) {
    pthread_mutex_lock(&conveyor->lock);
    if (failure && !conveyor->plan.has_ended) {
        conveyor->failure = *failure;
        (void)error_explain(&conveyor->failure, conveyor->options);
    }
    conveyor->plan.has_ended = true;
    pthread_mutex_unlock(&conveyor->lock);
}

static void fail_scene(Conveyor *conveyor, PlannedScene *scene, const Error *failure) {
    pthread_mutex_lock(&conveyor->lock);
    if (!scene->has_failed && !conveyor->plan.has_ended) {
        scene->has_failed = true;
        scene->failure = *failure;
        (void)error_explain(&scene->failure, conveyor->options);
    }
    pthread_mutex_unlock(&conveyor->lock);
}

static void fail_scene_or_job(Conveyor *conveyor, PlannedScene *scene, const Error *failure) {
    if (failure->status == STATUS_BAD_INPUT || failure->out_of_memory) {
        fail_scene(conveyor, scene, failure);
    } else if (failure->status != STATUS_CANCELLED) {
        end_job(conveyor, failure);
    }
}

/* Waits for the device, and widens the limits to suit it. */
static const TesseraDeviceInfo *meet_device(Conveyor *conveyor) {
    Error error;
    const TesseraDeviceInfo *device = renderer_device(conveyor->renderer, &error);
    if (!device) {
        end_job(conveyor, &error);
        return NULL;
    }
    const ConveyorLimits limits = limits_for(conveyor, device);
    pthread_mutex_lock(&conveyor->lock);
    conveyor->plan.limits = limits;
    summon_thread(conveyor);
    pthread_mutex_unlock(&conveyor->lock);
    return device;
}

static bool record_span(const Conveyor *conveyor, const PlannedScene *scene, HostStage stage,
                        TimeInterval time, Error *error) {
    const HostSpan span = {stage, thread_number, scene->number, time.start, time.end};
    return job_record_host_span(conveyor->record, span, error);
}

static TimeInterval since(double start) {
    return (TimeInterval){start, clock_seconds()};
}

static void ask_for_scene(Conveyor *conveyor) {
    Error error;
    PlannedScene *scene = memory_zeroed(1, sizeof *scene, &error);
    if (!scene || (conveyor->options->many_scenes && stop_signal_received())) {
        end_job(conveyor, scene ? NULL : &error);
    } else if (conveyor->client->next_scene(conveyor->client->user, &scene->conveyed)) {
        struct stat file;
        if (stat(scene->conveyed.path, &file) == 0) {
            scene->bytes = (size_t)file.st_size * LOADED_BYTES_PER_FILE_BYTE;
        }
        pthread_mutex_init(&scene->view_lock, NULL);
        pthread_mutex_lock(&conveyor->lock);
        scene->number = conveyor->scenes_taken++;
        conveyor_plan_add(&conveyor->plan, scene);
        return;
    }
    free(scene);
    pthread_mutex_lock(&conveyor->lock);
    conveyor->plan.has_no_more = true;
}

/* Whatever goes wrong here is the scene's own fault, unless the environment cannot be read. */
static bool read_and_compile(Conveyor *conveyor, PlannedScene *scene) {
    Error error, shared_error;
    ConveyedScene *conveyed = &scene->conveyed;
    const LoadedSequence *staged = &conveyed->staged;
    if (renderer_load(conveyor->renderer, conveyed->path, conveyed->folder, &conveyed->staged,
                      &error)) {
        const TesseraSequenceInfo *info = tessera_sequence_info(staged->sequence);
        conveyed->frame_count = info->view_count * info->time_count;
        scene->first_view = tessera_sequence_view(staged->sequence, 0, 0, &error);
    }
    if (record_span(conveyor, scene, HOST_LOAD,
                    (TimeInterval){staged->load_start, staged->compile_start}, &error) &&
        record_span(conveyor, scene, HOST_COMPILE, since(staged->compile_start), &error) &&
        scene->first_view) {
        return true;
    }
    if (!renderer_await_environment(conveyor->renderer, &shared_error)) {
        end_job(conveyor, &shared_error);
    }
    fail_scene(conveyor, scene, &error);
    return false;
}

/* Among many scenes, each reaches the device before its turn comes. */
static void make_ready(Conveyor *conveyor, PlannedScene *scene) {
    const ConveyorClient *client = conveyor->client;
    Error error;
    bool is_ready =
        !client->scene_loaded || client->scene_loaded(client->user, &scene->conveyed, &error);
    if (is_ready && conveyor->options->many_scenes) {
        const double start = clock_seconds();
        is_ready = tessera_view_prepare(scene->first_view, &conveyor->options->frame, &error) &&
                   record_span(conveyor, scene, HOST_PREPARE, since(start), &error);
        (void)meet_device(conveyor);
    }
    if (!is_ready) {
        fail_scene_or_job(conveyor, scene, &error);
    }
}

static void load_scene(Conveyor *conveyor, PlannedScene *scene) {
    if (conveyor->client->scene_started) {
        conveyor->client->scene_started(conveyor->client->user, &scene->conveyed);
    }
    if (read_and_compile(conveyor, scene)) {
        make_ready(conveyor, scene);
    }
    pthread_mutex_lock(&conveyor->lock);
    if (scene->first_view) {
        const TesseraViewInfo *info = tessera_view_info(scene->first_view);
        scene->bytes = info->scene_bytes;
        scene->frame_bytes = info->film_bytes;
        conveyor->plan.usual_frame_count = scene->conveyed.frame_count;
    }
    scene->phase = SCENE_RENDERING;
}

/* Ranks must submit the same frames, so a signal to any stops them all. */
static bool is_signalled(const TesseraCluster *cluster) {
    int64_t signals = stop_signal_received();
    if (cluster && cluster->ranks > 1) {
        cluster->sum(cluster->user, &signals, 1);
        cluster->broadcast(cluster->user, &signals, sizeof signals);
    }
    return signals != 0;
}

/* Views are made in order, since a sequence keeps the world of only one time. */
static bool take_view(PlannedScene *scene, ConveyedFrame *frame, Error *error) {
    TesseraSequence *sequence = scene->conveyed.staged.sequence;
    const size_t views = tessera_sequence_info(sequence)->view_count;
    pthread_mutex_lock(&scene->view_lock);
    frame->number = scene->next_view++;
    frame->view = scene->first_view ? scene->first_view
                                    : tessera_sequence_view(sequence, frame->number % views,
                                                            frame->number / views, error);
    scene->first_view = NULL;
    pthread_mutex_unlock(&scene->view_lock);
    return frame->view != NULL;
}

static bool submit(Conveyor *conveyor, PlannedScene *scene, ConveyedFrame *frame, Error *error) {
    const ConveyorClient *client = conveyor->client;
    const double start = clock_seconds();
    if (!take_view(scene, frame, error)) {
        return false;
    }
    frame->frame = client->submit ? client->submit(client->user, frame, error)
                                  : tessera_frame_submit(frame->view, &frame->desc, error);
    return frame->frame && record_span(conveyor, scene, HOST_PREPARE, since(start), error);
}

static bool is_unwanted(Conveyor *conveyor, const PlannedScene *scene) {
    pthread_mutex_lock(&conveyor->lock);
    const bool unwanted = conveyor->failure.status != STATUS_OK || scene->has_failed;
    pthread_mutex_unlock(&conveyor->lock);
    return unwanted;
}

static bool await(Conveyor *conveyor, const PlannedScene *scene, TesseraFrame *frame,
                  Error *error) {
    do {
        if (is_unwanted(conveyor, scene)) {
            tessera_frame_cancel(frame);
        } else if (stop_signal_received()) {
            tessera_frame_stop(frame);
        }
    } while (!tessera_frame_poll(frame, POLL_SECONDS));
    return tessera_frame_wait(frame, error);
}

static bool hand_over(Conveyor *conveyor, PlannedScene *scene, const ConveyedFrame *frame,
                      Error *error) {
    const ConveyorClient *client = conveyor->client;
    const TesseraFrameInfo *info = tessera_frame_info(frame->frame);
    const TesseraDeviceInfo *device = renderer_device(conveyor->renderer, error);
    const double start = clock_seconds();
    if (!device || (client->frame_done && !client->frame_done(client->user, frame, error)) ||
        !record_span(conveyor, scene, HOST_WRITE, since(start), error) ||
        !job_record_frame(conveyor->record, device, tessera_view_info(frame->view), info, error)) {
        return false;
    }
    pthread_mutex_lock(&conveyor->lock);
    scene->frames_done++;
    scene->conveyed.shows_something |= !info->is_blank;
    pthread_mutex_unlock(&conveyor->lock);
    return true;
}

/* One frame of few samples is what the user stopped for. Among many it would be a hidden flaw. */
static bool see_through(Conveyor *conveyor, PlannedScene *scene, ConveyedFrame *frame,
                        Error *error) {
    const bool must_be_whole = conveyor->options->many_scenes || scene->conveyed.frame_count > 1;
    if (must_be_whole && is_signalled(frame->desc.cluster)) {
        end_job(conveyor, NULL);
        return true;
    }
    const bool is_submitted = submit(conveyor, scene, frame, error);
    if (!is_submitted && error->status == STATUS_BAD_INPUT) {
        return false;
    }
    if (frame->number == 0) {
        (void)meet_device(conveyor);
    }
    if (!is_submitted || !await(conveyor, scene, frame->frame, error)) {
        return false;
    }
    const TesseraFrameInfo *info = tessera_frame_info(frame->frame);
    if (must_be_whole && info->stopped == TESSERA_STOPPED_BY_CALLER) {
        end_job(conveyor, info->checkpoint_failure);
        return true;
    }
    return hand_over(conveyor, scene, frame, error);
}

static void render_one_frame(Conveyor *conveyor, PlannedScene *scene) {
    Error error;
    ConveyedFrame frame = {.scene = &scene->conveyed, .desc = conveyor->options->frame};
    if (!see_through(conveyor, scene, &frame, &error)) {
        fail_scene_or_job(conveyor, scene, &error);
    }
    tessera_frame_release(frame.frame);
    tessera_view_release(frame.view);
    pthread_mutex_lock(&conveyor->lock);
    scene->frames_ended++;
}

static void report_end(Conveyor *conveyor, PlannedScene *scene) {
    const ConveyorClient *client = conveyor->client;
    const bool is_whole =
        scene->frames_done > 0 && scene->frames_done == scene->conveyed.frame_count;
    const SceneOutcome outcome = scene->has_failed ? SCENE_FAILED
                                 : is_whole        ? SCENE_DONE
                                                   : SCENE_ABANDONED;
    pthread_mutex_lock(&conveyor->lock);
    Error error = outcome == SCENE_ABANDONED ? conveyor->failure : scene->failure;
    pthread_mutex_unlock(&conveyor->lock);
    if (client->scene_ended ? !client->scene_ended(client->user, &scene->conveyed, outcome, &error)
                            : outcome == SCENE_FAILED) {
        end_job(conveyor, &error);
    }
}

/* A scene that found no room may only have been crowded out, so it starts over, alone. */
static void close_scene(Conveyor *conveyor, PlannedScene *scene) {
    pthread_mutex_lock(&conveyor->lock);
    const bool starts_over =
        scene->has_failed && scene->failure.out_of_memory && scene->had_company;
    pthread_mutex_unlock(&conveyor->lock);
    if (!starts_over) {
        report_end(conveyor, scene);
    }
    tessera_view_release(scene->first_view);
    loaded_sequence_release(&scene->conveyed.staged);
    pthread_mutex_lock(&conveyor->lock);
    pthread_mutex_destroy(&scene->view_lock);
    if (starts_over) {
        const ConveyedScene again = {scene->conveyed.path, scene->conveyed.folder,
                                     .user = scene->conveyed.user};
        *scene = (PlannedScene){again, scene->next, scene->number, .runs_alone = true};
        pthread_mutex_init(&scene->view_lock, NULL);
    } else {
        conveyor_plan_remove(&conveyor->plan, scene);
        free(scene);
    }
}

/* Each task starts without the lock, and returns with it, having noted its end in the plan. */
static void perform(Conveyor *conveyor, ConveyorTask task) {
    if (task.kind == TASK_ASK) {
        ask_for_scene(conveyor);
        conveyor->plan.is_asking = false;
        return;
    }
    current_scene = &task.scene->conveyed;
    if (task.kind == TASK_LOAD) {
        load_scene(conveyor, task.scene);
    } else if (task.kind == TASK_FRAME) {
        render_one_frame(conveyor, task.scene);
    } else {
        close_scene(conveyor, task.scene);
    }
    current_scene = NULL;
}

static void work(void *argument) {
    Conveyor *conveyor = argument;
    pthread_mutex_lock(&conveyor->lock);
    thread_number = conveyor->threads_numbered++;
    while (!conveyor_plan_is_finished(&conveyor->plan)) {
        const ConveyorTask task = conveyor_plan_peek(&conveyor->plan);
        if (task.kind == TASK_NONE) {
            conveyor->idle_threads++;
            pthread_cond_wait(&conveyor->has_work, &conveyor->lock);
            conveyor->idle_threads--;
            continue;
        }
        conveyor_plan_start(&conveyor->plan, task);
        summon_thread(conveyor);
        pthread_mutex_unlock(&conveyor->lock);
        perform(conveyor, task);
    }
    pthread_cond_broadcast(&conveyor->has_work);
    pthread_mutex_unlock(&conveyor->lock);
}

bool conveyor_run(Renderer *renderer, const ConveyorClient *client, JobRecord *record,
                  Error *error) {
    const JobOptions *options = &renderer->options;
    Conveyor conveyor = {
        renderer,
        options,
        client,
        record,
        .cores = options->context.threads ? options->context.threads : thread_core_count(),
        .most_threads = options->schedule.no_overlap || options->frame.cluster ? 1 : MOST_THREADS,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_work = PTHREAD_COND_INITIALIZER,
        .plan.usual_frame_count = options->sequence.view_count,
    };
    conveyor.plan.limits = limits_for(&conveyor, NULL);
    work(&conveyor);
    for (int i = 0; i < conveyor.threads_started; i++) {
        pthread_join(conveyor.threads[i], NULL);
    }
    if (conveyor.failure.status != STATUS_OK) {
        *error = conveyor.failure;
    }
    return conveyor.failure.status == STATUS_OK;
}
