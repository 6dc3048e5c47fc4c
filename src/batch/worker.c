#include "batch/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/thread.h"
#include "batch/report.h"
#include "batch/scene_folder.h"
#include "client/conveyor.h"
#include "client/frame_files.h"
#include "client/job_reports.h"
#include "client/messages.h"
#include "client/stop_signal.h"

#define TRIM_SECONDS 5.0

enum {
    SUPERVISOR = STDIN_FILENO,
    /* JSON may spell a byte as six, and a line must fit in a packet. */
    MOST_WARNING_BYTES = PACKET_TEXT_BYTES / 12,
};

typedef struct Worker {
    const BatchOptions *options;
    Packet setup;
    Renderer renderer;
    JobRecord record;
    double next_trim;
    pthread_mutex_t lock; /* Over each scene's warnings and counts. */
} Worker;

typedef struct WorkerScene {
    SceneOrder *order;
    char *folder;
    double start;
    json_t *warnings;
    size_t warning_bytes, warnings_left_out;
    uint64_t discarded_samples;
    bool was_cut_short;
    bool endangers_input; /* --stats or --timeline names one of its files. */
} WorkerScene;

bool batch_is_worker(void) {
    return strcmp(program_invocation_name, BATCH_WORKER_NAME) == 0;
}

/* If the supervisor has gone, the system is about to end this process too. */
static void tell(const Packet *packet) {
    (void)packet_send(SUPERVISOR, packet);
}

static void tell_fatal(const Error *error) {
    Packet packet = {PACKET_FATAL, .status = error->status};
    packet_add_text(&packet, error->message);
    tell(&packet);
}

/* On a thread of its own, so that a failure is told at once, however long the first scene loads. */
static void watch_device_start(void *renderer) {
    Error error;
    if (renderer_device(renderer, &error)) {
        tell(&(Packet){.kind = PACKET_DEVICE_UP});
    } else {
        tell_fatal(&error);
    }
}

static void add_warning(WorkerScene *scene, const char *text) {
    if (scene->warning_bytes + strlen(text) > MOST_WARNING_BYTES) {
        scene->warnings_left_out++;
    } else {
        scene->warning_bytes += strlen(text);
        json_list_add(&scene->warnings, json_text(text));
    }
}

/* A scene's warnings go to the report, since those of thousands would bury the failures. */
static void log_message(void *user, const TesseraMessage *message) {
    Worker *worker = user;
    const ConveyedScene *current = conveyor_current_scene();
    if (current && message->level == TESSERA_LOG_WARNING) {
        pthread_mutex_lock(&worker->lock);
        add_warning(current->user, message_line(message, false).text);
        pthread_mutex_unlock(&worker->lock);
    } else {
        message_print(&worker->renderer.options, message);
    }
}

static void worker_scene_free(WorkerScene *scene) {
    if (scene) {
        json_decref(scene->warnings);
        free(scene->folder);
        free(scene->order);
        free(scene);
    }
}

/* Each thread's heap would otherwise keep the most that any scene ever took from it. */
static void return_free_memory(Worker *worker) {
    if (clock_seconds() > worker->next_trim) {
        (void)malloc_trim(0);
        worker->next_trim = clock_seconds() + TRIM_SECONDS;
    }
}

static bool ask_for_scene(void *user, ConveyedScene *conveyed) {
    Worker *worker = user;
    Packet packet = {.kind = PACKET_WANT};
    tell(&packet);
    return_free_memory(worker);
    if (!packet_receive(SUPERVISOR, &packet) || packet.kind != PACKET_SCENE) {
        return false;
    }
    Error error;
    WorkerScene *scene = memory_zeroed(1, sizeof *scene, &error);
    if (scene) {
        scene->order = packet_copy_order(&packet, &error);
        scene->folder =
            scene->order ? path_join(worker->options->out, scene->order->name, &error) : NULL;
    }
    if (!scene || !scene->folder) {
        tell_fatal(&error);
        worker_scene_free(scene);
        return false;
    }
    conveyed->path = scene->order->source;
    conveyed->folder = scene->order->folder[0] ? scene->order->folder : NULL;
    conveyed->user = scene;
    return true;
}

static void start_scene(void *user, const ConveyedScene *conveyed) {
    (void)user;
    WorkerScene *scene = conveyed->user;
    json_decref(scene->warnings);
    *scene = (WorkerScene){scene->order, scene->folder, clock_seconds(), .warnings = json_array()};
    tell(&(Packet){PACKET_LOADING, .scene = scene->order->number});
}

static FrameFiles files_of(const Worker *worker, const ConveyedScene *conveyed) {
    const WorkerScene *scene = conveyed->user;
    return (FrameFiles){&worker->renderer.options, scene->folder, conveyed->staged.sequence};
}

static bool prepare_folder(void *user, const ConveyedScene *conveyed, Error *error) {
    const Worker *worker = user;
    const JobOptions *options = &worker->renderer.options;
    WorkerScene *scene = conveyed->user;
    const FrameFiles files = files_of(worker, conveyed);
    OutputGuard guard = {0};
    char *mark = path_join(scene->folder, SCENE_MARK_NAME, error);
    bool is_ready =
        mark && job_inputs_guard(options, &guard, error) &&
        output_guard_add_scene(&guard, tessera_scene_info(conveyed->staged.scene), error);
    scene->endangers_input =
        is_ready && !(output_guard_add_output(&guard, options->stats, error) &&
                      output_guard_add_output(&guard, options->timeline, error));
    is_ready = is_ready && !scene->endangers_input &&
               output_guard_add_output(&guard, mark, error) &&
               frame_files_guard(&files, &guard, error);
    if (!is_ready && !error->out_of_memory) {
        error->status = STATUS_BAD_INPUT; /* Nothing was written yet: a name is at fault. */
    }
    output_guard_free(&guard);
    free(mark);
    tell(&(Packet){PACKET_LOADED, .scene = scene->order->number});
    return is_ready && scene_folder_prepare(scene->folder, worker->options->overwrite, error);
}

static bool write_frame(void *user, const ConveyedFrame *conveyed, Error *error) {
    Worker *worker = user;
    WorkerScene *scene = conveyed->scene->user;
    const TesseraFrameInfo *info = tessera_frame_info(conveyed->frame);
    pthread_mutex_lock(&worker->lock);
    scene->discarded_samples += info->discarded_samples;
    scene->was_cut_short |= info->stopped != TESSERA_NOT_STOPPED;
    pthread_mutex_unlock(&worker->lock);
    tell(&(Packet){.kind = PACKET_FRAME});
    const FrameFiles files = files_of(worker, conveyed->scene);
    return frame_files_write(&files, conveyed->number, conveyed->frame, error);
}

/* `failure` is NULL for a scene that is done. */
static json_t *report_line(const Worker *worker, const ConveyedScene *conveyed,
                           const char *failure) {
    WorkerScene *scene = conveyed->user;
    if (scene->discarded_samples > 0) {
        add_warning(scene, discarded_samples_line(scene->discarded_samples).text);
    }
    if (scene->was_cut_short) {
        add_warning(scene, "--time-limit left some frames with fewer samples");
    }
    if (scene->warnings_left_out > 0) {
        json_list_add(&scene->warnings, json_sprintf("and %zu more", scene->warnings_left_out));
    }
    json_t *line = report_line_make(scene->order->name, scene->order->source, failure);
    json_put(&line, "warnings", json_incref(scene->warnings));
    if (!failure) {
        const char *suffix = strrchr(worker->options->job.images.patterns[0], '.');
        json_put(&line, "frames", json_integer((json_int_t)conveyed->frame_count));
        json_put(&line, "picture", json_sprintf("000%s", suffix));
    }
    if (!failure && !conveyed->shows_something) {
        json_put(&line, "blank", json_true());
    }
    return line;
}

static bool mark_as_done(const Worker *worker, const ConveyedScene *conveyed, json_t *line,
                         Error *error) {
    const WorkerScene *scene = conveyed->user;
    const FrameFiles files = files_of(worker, conveyed);
    char *path = path_join(scene->folder, SCENE_MARK_NAME, error);
    char *note = scene_folder_note(conveyed->path, worker->setup.text, line, error);
    const bool is_marked = path && note && frame_files_write_poses(&files, path, note, error);
    free(path);
    free(note);
    return is_marked;
}

static bool tell_result(Worker *worker, const WorkerScene *scene, json_t *line, Error *error) {
    char *text = report_line_finish(line, clock_seconds() - scene->start, error);
    if (text) {
        Packet packet = {PACKET_RESULT, scene->order->number,
                         .totals = job_record_totals(&worker->record)};
        packet_add_text(&packet, text);
        tell(&packet);
    }
    free(text);
    return text != NULL;
}

static bool conclude(Worker *worker, const ConveyedScene *conveyed, bool is_done, Error *error) {
    if (is_done) {
        json_t *line = report_line(worker, conveyed, NULL);
        if (mark_as_done(worker, conveyed, line, error)) {
            return tell_result(worker, conveyed->user, line, error);
        }
        json_decref(line);
        if (error->status != STATUS_BAD_INPUT) {
            return false;
        }
    }
    return tell_result(worker, conveyed->user, report_line(worker, conveyed, error->message),
                       error);
}

/* A failure is told at once, since another scene may hang before the conveyor returns. */
static bool end_scene(void *user, ConveyedScene *conveyed, SceneOutcome outcome, Error *error) {
    WorkerScene *scene = conveyed->user;
    const bool goes_on = outcome != SCENE_ABANDONED && !scene->endangers_input &&
                         conclude(user, conveyed, outcome == SCENE_DONE, error);
    if (!goes_on) {
        if (error->status != STATUS_OK) {
            tell_fatal(error);
        }
        (void)shutdown(SUPERVISOR, SHUT_RD); /* A thread may be waiting for a scene. */
    }
    worker_scene_free(scene);
    return goes_on || error->status == STATUS_OK;
}

/* It dies with its supervisor, and before it if memory runs out. Neither can be insisted on. */
static void bind_to_supervisor(void) {
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void)prctl(PR_SET_NAME, BATCH_WORKER_NAME);
    (void)fcntl(SUPERVISOR, F_SETFD, FD_CLOEXEC);
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        (void)fputs("1000", score);
        (void)fclose(score);
    }
}

/* A bad poses file would fail each scene after it had loaded, so an empty one tries it first. */
static bool check_poses(Renderer *renderer, Error *error) {
    const JobOptions *options = &renderer->options;
    if (!options->sequence.poses_path) {
        return true;
    }
    const TesseraViewDesc view = {sizeof view,
                                  .width = options->view.width,
                                  .height = options->view.height,
                                  .camera = options->view.camera,
                                  .look_at = options->view.look_at,
                                  .fov = options->view.fov,
                                  .has_sky = true};
    TesseraSequenceDesc desc = options->sequence;
    desc.world = NULL;
    desc.view = &view;
    desc.times = TESSERA_TIMES_ONE;
    LoadedSequence empty = {.scene = tessera_scene_create(renderer->context, error)};
    empty.sequence = empty.scene ? tessera_sequence_create(empty.scene, &desc, error) : NULL;
    const bool is_fine = empty.sequence != NULL;
    loaded_sequence_release(&empty);
    return is_fine || error_explain(error, options);
}

static bool render_scenes(Worker *worker, Error *error) {
    JobOptions options = worker->options->job;
    options.no_warnings = !worker->setup.is_leader;
    options.context.log = log_message;
    options.context.log_user = worker;
    renderer_share_machine(&options, worker->setup.share);
    const bool writes_timeline = options.timeline && worker->setup.is_leader;
    worker->record = job_record_make(writes_timeline);
    const ConveyorClient client = {.user = worker,
                                   .next_scene = ask_for_scene,
                                   .scene_started = start_scene,
                                   .scene_loaded = prepare_folder,
                                   .frame_done = write_frame,
                                   .scene_ended = end_scene};
    pthread_t watcher;
    if (!renderer_open(&worker->renderer, &options, error) ||
        !check_poses(&worker->renderer, error) ||
        !thread_start(&watcher, watch_device_start, &worker->renderer, error)) {
        return false;
    }
    const bool is_rendered = conveyor_run(&worker->renderer, &client, &worker->record, error);
    pthread_join(watcher, NULL);
    if (!is_rendered || !renderer_await_environment(&worker->renderer, error)) {
        return false;
    }
    const JobHeading heading = {worker->options->inputs[0], &options, 1, worker->renderer.start};
    return !writes_timeline ||
           json_file_write(options.timeline, timeline_json(&heading, &worker->record), error);
}

bool batch_work(const BatchOptions *options, Error *error) {
    /* Static, and so never a leak: the system takes it all back faster than we could. */
    static Worker worker = {.lock = PTHREAD_MUTEX_INITIALIZER};
    worker.options = options;
    worker.next_trim = clock_seconds() + TRIM_SECONDS;
    bind_to_supervisor();
    stop_signal_catch();
    if (!packet_receive(SUPERVISOR, &worker.setup)) {
        return error_set(error, STATUS_SYSTEM, "%s", "");
    }
    if (!render_scenes(&worker, error)) {
        tell_fatal(error);
        error->message[0] = '\0';
        return false;
    }
    tell(&(Packet){PACKET_FINISHED, .signal = stop_signal_received(),
                   .totals = job_record_totals(&worker.record)});
    return true;
}
