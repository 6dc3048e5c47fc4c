#include "cli/render_command.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/output_file.h"
#include "base/path.h"
#include "cli/commands.h"
#include "client/conveyor.h"
#include "client/frame_files.h"
#include "client/job_reports.h"
#include "client/messages.h"
#include "client/progress.h"
#include "client/stop_signal.h"

/* A time limit that has passed still gives each pixel a sample. */
#define LEAST_TIME_LIMIT 1e-9

typedef struct RenderRun {
    const char *path;
    char default_output[PATH_MAX];
    bool is_leader, has_given_scene;
    Renderer renderer;
    JobRecord record;
    LoadedSequence staged;
    size_t frame_count;

    pthread_mutex_t lock; /* Over the rest. */
    ProgressBar progress;
    size_t frames_written;
    Error checkpoint_failure;
} RenderRun;

/* The scene's name, with .png in place of its suffix, or of both in "kitchen.pbrt.gz". */
static void name_default_output(RenderRun *run, const TesseraSequenceDesc *sequence) {
    const char *name = path_name(run->path);
    const size_t length = strlen(name) - (path_has_suffix(name, ".gz") ? strlen(".gz") : 0);
    const char *dot = memrchr(name, '.', length);
    (void)snprintf(run->default_output, sizeof run->default_output, "%.*s%s%s.png",
                   (int)(dot ? (size_t)(dot - name) : length), name,
                   sequence->views != TESSERA_VIEWS_ONE ? "_{view}" : "",
                   sequence->times != TESSERA_TIMES_ONE ? "_{time}" : "");
}

static bool probe_if_plain(const char *path, Error *error) {
    return !path || strchr(path, '{') || output_file_probe(path, error);
}

/* A scene may take minutes to load, so what needs none is refused first. */
static bool check_before_loading(const JobOptions *options, Error *error) {
    bool is_fine = frame_files_check_formats(options, error);
    for (int i = 0; is_fine && i < options->images.count; i++) {
        is_fine = probe_if_plain(options->images.patterns[i], error);
    }
    return is_fine && probe_if_plain(options->frame.checkpoint, error) &&
           probe_if_plain(options->poses, error) && probe_if_plain(options->stats, error) &&
           probe_if_plain(options->timeline, error);
}

static FrameFiles files_of(const RenderRun *run, const ConveyedScene *scene) {
    return (FrameFiles){&run->renderer.options, NULL, scene->staged.sequence};
}

/* A model's texture may well have the name of the default output. */
static bool check_outputs(const RenderRun *run, const ConveyedScene *scene, Error *error) {
    const JobOptions *options = &run->renderer.options;
    const FrameFiles files = files_of(run, scene);
    OutputGuard guard = {0};
    const bool is_fine =
        output_guard_add_scene(&guard, tessera_scene_info(scene->staged.scene), error) &&
        job_inputs_guard(options, &guard, error) && frame_files_guard(&files, &guard, error) &&
        output_guard_add_output(&guard, options->poses, error) &&
        output_guard_add_output(&guard, options->stats, error) &&
        output_guard_add_output(&guard, options->timeline, error) &&
        frame_files_probe(&files, error);
    output_guard_free(&guard);
    return is_fine;
}

static bool give_scene(void *user, ConveyedScene *scene) {
    RenderRun *run = user;
    const bool is_first = !run->has_given_scene;
    run->has_given_scene = true;
    scene->path = run->path;
    return is_first;
}

static bool begin_scene(void *user, const ConveyedScene *scene, Error *error) {
    RenderRun *run = user;
    if (run->is_leader && !check_outputs(run, scene, error)) {
        return false;
    }
    run->frame_count = scene->frame_count;
    run->frames_written = 0;
    run->progress = progress_start("Rendering", run->renderer.options.quiet);
    stop_signal_catch(); /* Until now there was nothing to lose. */
    return true;
}

static void show_progress(void *user, double share) {
    RenderRun *run = user;
    pthread_mutex_lock(&run->lock);
    progress_update(&run->progress, share);
    pthread_mutex_unlock(&run->lock);
}

static void print_choices(const RenderRun *run, TesseraView *view, TesseraFrame *frame) {
    const MessageLine flags = chosen_flags(tessera_view_info(view), tessera_frame_info(frame));
    if (flags.text[0] != '\0' && !run->renderer.options.quiet) {
        progress_make_way();
        fprintf(stderr, "%s: chose %s\n", run->path, flags.text);
    }
}

static TesseraFrame *submit(void *user, const ConveyedFrame *conveyed, Error *error) {
    RenderRun *run = user;
    TesseraFrameDesc desc = conveyed->desc;
    if (run->frame_count == 1) {
        desc.progress = run->progress.enabled ? show_progress : NULL;
        desc.progress_user = run;
    }
    if (run->frame_count == 1 && desc.time_limit > 0) {
        const double spent = clock_seconds() - run->renderer.start;
        desc.time_limit = fmax(desc.time_limit - spent, LEAST_TIME_LIMIT);
    }
    char *checkpoint = NULL;
    if (desc.checkpoint) {
        const FrameFiles files = files_of(run, conveyed->scene);
        checkpoint = frame_files_name(&files, desc.checkpoint, conveyed->number, error);
        if (!checkpoint) {
            return NULL;
        }
        desc.checkpoint = checkpoint;
    }
    TesseraFrame *frame = tessera_frame_submit(conveyed->view, &desc, error);
    free(checkpoint);
    if (frame && conveyed->number == 0) {
        print_choices(run, conveyed->view, frame);
    }
    return frame;
}

static bool write_frame(void *user, const ConveyedFrame *conveyed, Error *error) {
    RenderRun *run = user;
    const FrameFiles files = files_of(run, conveyed->scene);
    const TesseraError *unsaved = tessera_frame_info(conveyed->frame)->checkpoint_failure;
    if (run->is_leader && !frame_files_write(&files, conveyed->number, conveyed->frame, error)) {
        const Error cause = *error;
        return unsaved &&
               error_set(error, STATUS_SYSTEM, "%s; %s", unsaved->message, cause.message);
    }
    pthread_mutex_lock(&run->lock);
    if (unsaved) {
        run->checkpoint_failure = *unsaved;
    }
    if (++run->frames_written < run->frame_count) {
        progress_update(&run->progress, (double)run->frames_written / (double)run->frame_count);
    }
    pthread_mutex_unlock(&run->lock);
    return true;
}

static bool end_scene(void *user, ConveyedScene *scene, SceneOutcome outcome, Error *error) {
    RenderRun *run = user;
    const char *poses = run->renderer.options.poses;
    const FrameFiles files = files_of(run, scene);
    run->staged = scene->staged; /* Kept, since the system frees it faster. */
    scene->staged = (LoadedSequence){0};
    if (outcome == SCENE_DONE && run->is_leader && poses) {
        return frame_files_write_poses(&files, poses, NULL, error);
    }
    return outcome != SCENE_FAILED;
}

static void warn_of_shortfalls(const RenderRun *run, const JobTotals *totals) {
    const char *checkpoint = run->renderer.options.frame.checkpoint;
    const char *resume = checkpoint ? "; the same command goes on from " : "";
    const uint32_t wanted = totals->first.requested_spp;
    if (run->frames_written < run->frame_count) {
        fprintf(stderr, "warning: a signal stopped the render after %zu frames of %zu%s%s\n",
                run->frames_written, run->frame_count, resume, checkpoint ? checkpoint : "");
    } else if (totals->stopped != TESSERA_NOT_STOPPED) {
        fprintf(stderr, "warning: %s stopped the render at %u spp of %u%s%s\n",
                totals->stopped == TESSERA_STOPPED_BY_CALLER ? "a signal" : "the time limit",
                totals->least_spp, wanted, resume, checkpoint ? checkpoint : "");
    }
    if (checkpoint && totals->first.spp > wanted) {
        fprintf(stderr, "%s: warning: it already holds %u spp, so the image has more than %u\n",
                checkpoint, totals->first.spp, wanted);
    }
    if (totals->discarded_samples > 0) {
        fprintf(stderr, "%s: warning: %s\n", run->path,
                discarded_samples_line(totals->discarded_samples).text);
    }
}

static void print_summary(const JobHeading *heading, const JobTotals *totals, size_t frame_count) {
    const ImageNames *images = &heading->options->images;
    const double seconds = clock_seconds() - heading->start;
    for (int i = 0; i < images->count; i++) {
        printf("%s%s", i > 0 ? ", " : "", images->patterns[i]);
    }
    fputs(": ", stdout);
    if (frame_count > 1) {
        printf("%zu frames, ", totals->frames);
    }
    printf("%dx%d, %u spp", totals->first.crop[2], totals->first.crop[3], totals->least_spp);
    if (totals->first.resumed_spp > 0) {
        printf(" (%u from the checkpoint)", totals->first.resumed_spp);
    }
    printf(", on %s", totals->device);
    if (heading->ranks > 1) {
        printf(" (%d ranks)", heading->ranks);
    }
    if (frame_count > 1) {
        printf("; %.1f frames a second, total %.3f s\n", (double)totals->frames / seconds, seconds);
    } else {
        printf("; frame %.3f s, total %.3f s\n", totals->frame_seconds, seconds);
    }
}

static bool report(RenderRun *run, Error *error) {
    const JobOptions *options = &run->renderer.options;
    const TesseraCluster *cluster = options->frame.cluster;
    const JobHeading heading = {run->path, options, cluster ? cluster->ranks : 1,
                                run->renderer.start};
    JobTotals totals = job_record_totals(&run->record);
    if (run->frames_written < run->frame_count) {
        run->record.totals.stopped = TESSERA_STOPPED_BY_CALLER;
    }
    if (!job_reports_write(&heading, &run->record, error)) {
        return false;
    }
    if (run->checkpoint_failure.status != STATUS_OK) {
        return error_set(error, STATUS_SYSTEM, "%s; the image was written, with %u spp",
                         run->checkpoint_failure.message, totals.least_spp);
    }
    warn_of_shortfalls(run, &totals);
    if (!options->quiet && totals.frames > 0) {
        print_summary(&heading, &totals, run->frame_count);
    }
    return true;
}

bool render_command_run(const char *scene_path, JobOptions options, Error *error) {
    /* Static, and so never a leak: the system takes it all back faster than we could. */
    static RenderRun run = {.lock = PTHREAD_MUTEX_INITIALIZER};
    run.path = scene_path;
    run.is_leader = !options.frame.cluster || options.frame.cluster->rank == 0;
    options.quiet |= !run.is_leader;
    options.no_warnings = !run.is_leader;
    if (options.images.count == 0) {
        name_default_output(&run, &options.sequence);
        options.images = (ImageNames){{run.default_output}, 1};
    }
    run.record = job_record_make(options.timeline != NULL);
    const ConveyorClient client = {.user = &run,
                                   .next_scene = give_scene,
                                   .scene_loaded = begin_scene,
                                   .submit = submit,
                                   .frame_done = write_frame,
                                   .scene_ended = end_scene};
    const bool rendered = (!run.is_leader || check_before_loading(&options, error)) &&
                          renderer_open(&run.renderer, &options, error) &&
                          conveyor_run(&run.renderer, &client, &run.record, error);
    progress_clear(&run.progress);
    return rendered && (!run.is_leader || report(&run, error));
}

bool render_command_read_options(const CommandLine *line, JobOptions *options, Error *error) {
    *options = (JobOptions){.quiet = line->quiet};
    return command_line_apply(line, options, error);
}

static bool run_alone(const CommandLine *line, Error *error) {
    JobOptions options;
    return render_command_read_options(line, &options, error) &&
           render_command_run(line->operands[0], options, error);
}

static const OptionGroup groups[] = {
    {&job_output_options, 0},   {&job_image_options, 0},  {&job_staging_options, 0},
    {&job_sequence_options, 0}, {&job_format_options, 0}, {&job_reading_options, 0},
    {&job_report_options, 0},   {&job_device_options, 0}, {&job_schedule_options, 0},
    {&job_stopping_options, 0},
};

const Command render_command = {
    .name = "render",
    .operands = "SCENE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Render a scene, from one view or many, to PNG, JPEG, EXR or PFM.",
    .details =
        "SCENE is .pbrt, .pbrt.gz, .gltf, .glb, .obj, .fbx, .stl, .ply, .dae, .3mf or .off. An "
        "option "
        "overrides the scene's own value. Ctrl-C stops early and still writes a whole image.",
    .example = "tessera render scenes/cornell-box.pbrt --spp 256 -o out/box.png",
    .groups = groups,
    .group_count = COUNT_OF(groups),
    .needs_no_workers = true,
    .run = run_alone,
};
