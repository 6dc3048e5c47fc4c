#include "bench/workload.h"

#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/digest.h"
#include "client/conveyor.h"
#include "client/frame_files.h"
#include "client/job_reports.h"
#include "client/messages.h"
#include "client/stop_signal.h"

enum {
    FOLDER_DEPTH = 4,
    NOISE_DEFAULT_CAP = 16384, /* As `TesseraFrameDesc.noise` states it. */
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* What stays behind is only litter, so a failure is let pass. */
static void remove_folder(const char *path) {
    (void)nftw(path, remove_entry, FOLDER_DEPTH, FTW_DEPTH | FTW_PHYS);
}

static bool make_scratch(Workload *workload, Error *error) {
    const char *parent = getenv("TMPDIR");
    parent = parent && parent[0] ? parent : P_tmpdir;
    char *path = string_format(error, "%s/tessera-bench-XXXXXX", parent);
    if (path && !mkdtemp(path)) {
        error_format(error, STATUS_SYSTEM,
                     "%s: cannot make a folder for the timed pictures: %s; set TMPDIR", parent,
                     strerror(errno));
        free(path);
        return false;
    }
    workload->scratch = path;
    return path != NULL;
}

/* A frame knows the scene's defaults once it is submitted, and need not run for that. */
static bool describe_job(Workload *workload, Error *error) {
    const TesseraFrameDesc *asked = &workload->renderer.options.frame;
    TesseraFrameDesc brief = *asked;
    brief.spp = 1;
    brief.schedule = NULL;
    TesseraFrame *frame = tessera_frame_submit(workload->view, &brief, error);
    if (!frame) {
        return false;
    }
    const TesseraFrameInfo *info = tessera_frame_info(frame);
    const TesseraSequenceInfo *sequence = tessera_sequence_info(workload->first.sequence);
    const uint32_t default_spp =
        asked->noise > 0 ? NOISE_DEFAULT_CAP : tessera_scene_info(workload->first.scene)->spp;
    workload->job = (BenchJob){
        .path = workload->paths[0],
        .scenes = workload->path_count,
        .frames_each = sequence->view_count * sequence->time_count,
        .triangles = tessera_view_info(workload->view)->triangles,
        .width = info->width,
        .height = info->height,
        .crop = {info->crop[0], info->crop[1], info->crop[2], info->crop[3]},
        .spp = asked->spp ? asked->spp : default_spp,
        .max_depth = info->max_depth,
        .sampler = asked->sampler,
        .denoise = !asked->no_denoise,
        .options = &workload->renderer.options,
    };
    tessera_frame_release(frame);
    return true;
}

static void release_first(Workload *workload) {
    tessera_view_release(workload->view);
    workload->view = NULL;
    loaded_sequence_release(&workload->first);
}

bool workload_open(Workload *workload, const JobOptions *options, Error *error) {
    Renderer *renderer = &workload->renderer;
    if (!renderer_open(renderer, options, error) ||
        !renderer_load(renderer, workload->paths[0], NULL, &workload->first, error)) {
        return false;
    }
    const FrameFiles kept = {&renderer->options, NULL, workload->first.sequence};
    if (!output_guard_add_scene(workload->guard, tessera_scene_info(workload->first.scene),
                                error) ||
        !frame_files_guard(&kept, workload->guard, error) || !frame_files_probe(&kept, error)) {
        return false;
    }
    workload->view = tessera_sequence_view(workload->first.sequence, 0, 0, error);
    if (!workload->view || !describe_job(workload, error)) {
        return error_explain(error, &renderer->options);
    }
    if (!job_has_many_frames(&workload->job)) {
        return true;
    }
    release_first(workload);
    stop_signal_catch(); /* So that the scratch folder is removed. */
    return make_scratch(workload, error);
}

void workload_close(Workload *workload) {
    release_first(workload);
    renderer_close(&workload->renderer);
    if (workload->scratch) {
        remove_folder(workload->scratch);
        free(workload->scratch);
    }
}

/* One trip through the job, and what its frames add up to. */
typedef struct JobTrip {
    Workload *workload;
    JobOptions files; /* Which say what is written. */
    bool uses_scratch;
    bool wants_hash;
    size_t scenes_taken;
    pthread_mutex_t guard_lock;
    _Atomic uint64_t hash, samples;
} JobTrip;

static TesseraFrameDesc trip_frame(const JobTrip *trip, TesseraFrameDesc desc) {
    if (trip->wants_hash && !desc.no_denoise) {
        desc.layers |= TESSERA_LAYER_BIT(TESSERA_LAYER_RAW);
    }
    return desc;
}

/* A sum, since frames end in any order. */
static bool trip_count(JobTrip *trip, TesseraFrame *frame, uint64_t place, Error *error) {
    const TesseraFrameInfo *info = tessera_frame_info(frame);
    trip->samples += (uint64_t)llround(info->mean_spp * info->crop[2] * info->crop[3]);
    if (!trip->wants_hash) {
        return true;
    }
    TesseraPixels raw;
    const TesseraLayer layer =
        trip->workload->job.denoise ? TESSERA_LAYER_RAW : TESSERA_LAYER_COLOR;
    if (!tessera_frame_pixels(frame, layer, &raw, error)) {
        return false;
    }
    trip->hash +=
        digest_add(place, raw.values, sizeof(float) * raw.width * raw.height * raw.channels);
    return true;
}

static size_t scene_number(const JobTrip *trip, const ConveyedScene *scene) {
    return (size_t)((char *const *)scene->user - trip->workload->paths);
}

static char *scene_folder(const JobTrip *trip, const ConveyedScene *scene, Error *error) {
    return string_format(error, "%s/%zu", trip->workload->scratch, scene_number(trip, scene));
}

static bool next_scene(void *user, ConveyedScene *scene) {
    JobTrip *trip = user;
    if (trip->scenes_taken == trip->workload->path_count) {
        return false;
    }
    char *const *path = &trip->workload->paths[trip->scenes_taken++];
    scene->path = *path;
    scene->user = (void *)path;
    return true;
}

static bool scene_loaded(void *user, const ConveyedScene *scene, Error *error) {
    JobTrip *trip = user;
    pthread_mutex_lock(&trip->guard_lock);
    const bool is_safe = output_guard_add_scene(trip->workload->guard,
                                                tessera_scene_info(scene->staged.scene), error);
    pthread_mutex_unlock(&trip->guard_lock);
    return is_safe;
}

static TesseraFrame *submit(void *trip, const ConveyedFrame *frame, Error *error) {
    const TesseraFrameDesc desc = trip_frame(trip, frame->desc);
    return tessera_frame_submit(frame->view, &desc, error);
}

static bool frame_done(void *user, const ConveyedFrame *frame, Error *error) {
    JobTrip *trip = user;
    char *folder = trip->uses_scratch ? scene_folder(trip, frame->scene, error) : NULL;
    const FrameFiles files = {&trip->files, folder, frame->scene->staged.sequence};
    const uint64_t place = (uint64_t)scene_number(trip, frame->scene) << 32 | frame->number;
    const bool ok = (folder || !trip->uses_scratch) &&
                    trip_count(trip, frame->frame, place, error) &&
                    frame_files_write(&files, frame->number, frame->frame, error);
    free(folder);
    return ok;
}

static bool scene_ended(void *user, ConveyedScene *scene, SceneOutcome outcome, Error *error) {
    const JobTrip *trip = user;
    if (outcome != SCENE_DONE) {
        return outcome == SCENE_ABANDONED;
    }
    if (!trip->uses_scratch) {
        const FrameFiles files = {&trip->files, NULL, scene->staged.sequence};
        return !trip->files.poses ||
               frame_files_write_poses(&files, trip->files.poses, NULL, error);
    }
    char *folder = scene_folder(trip, scene, error);
    if (!folder) {
        return false;
    }
    remove_folder(folder);
    free(folder);
    return true;
}

static JobTrip trip_begin(Workload *workload, const TesseraSchedule *schedule) {
    JobOptions *options = &workload->renderer.options;
    options->schedule = *schedule;
    options->schedule.size = sizeof options->schedule;
    options->frame.schedule = &options->schedule;
    options->frame.record_spans = true;
    return (JobTrip){workload, *options, .guard_lock = PTHREAD_MUTEX_INITIALIZER};
}

static void trip_use_scratch(JobTrip *trip) {
    trip->files.images = (ImageNames){{"{frame}.png"}, 1};
    trip->files.aov = false;
    trip->uses_scratch = true;
}

/* What there is to say of the scenes is said on the first trip. */
static bool trip_convey(JobTrip *trip, JobRecord *record, Error *error) {
    const ConveyorClient client = {trip,
                                   next_scene,
                                   .scene_loaded = scene_loaded,
                                   .submit = submit,
                                   .frame_done = frame_done,
                                   .scene_ended = scene_ended};
    Renderer *renderer = &trip->workload->renderer;
    renderer->options.quiet = true;
    renderer->options.no_warnings |= trip->workload->path_count == 1;
    const bool ok = stop_signal_received() || conveyor_run(renderer, &client, record, error);
    renderer->options.no_warnings = true;
    return stop_signal_received() ? error_set(error, STATUS_CANCELLED, "stopped by a signal") : ok;
}

static bool run_many_frames(JobTrip *trip, JobRecord *record, Run *run, Error *error) {
    trip_use_scratch(trip);
    const double start = clock_seconds();
    return trip_convey(trip, record, error) &&
           run_from_record(record, start, clock_seconds() - start, run, error);
}

static bool run_one_frame(JobTrip *trip, const BenchJob *job, JobRecord *record, Run *run,
                          Error *error) {
    Renderer *renderer = &trip->workload->renderer;
    TesseraView *view = trip->workload->view;
    TesseraFrameDesc desc = trip_frame(trip, renderer->options.frame);
    desc.spp = job->spp;
    memcpy(desc.crop, (int[]){job->crop.x, job->crop.y, job->crop.width, job->crop.height},
           sizeof desc.crop);
    TesseraFrame *frame = tessera_frame_submit(view, &desc, error);
    const TesseraDeviceInfo *device = frame ? renderer_device(renderer, error) : NULL;
    bool ok = device && tessera_frame_wait(frame, error) && trip_count(trip, frame, 0, error);
    if (ok) {
        const TesseraFrameInfo *info = tessera_frame_info(frame);
        ok = job_record_frame(record, device, tessera_view_info(view), info, error) &&
             run_from_record(record, info->start_time, info->frame_seconds, run, error);
    }
    tessera_frame_release(frame);
    return ok || error_explain(error, &renderer->options);
}

bool workload_run(Workload *workload, const BenchJob *job, const TesseraSchedule *schedule,
                  uint64_t *hash, Run *run, Error *error) {
    JobTrip trip = trip_begin(workload, schedule);
    trip.wants_hash = hash != NULL;
    JobRecord record = job_record_make(true);
    const clock_t before = clock();
    *run = (Run){0};
    const bool ok = job_has_many_frames(job) ? run_many_frames(&trip, &record, run, error)
                                             : run_one_frame(&trip, job, &record, run, error);
    run->processor_seconds = (double)(clock() - before) / CLOCKS_PER_SEC;
    run->samples = trip.samples;
    if (hash) {
        *hash = trip.hash;
    }
    job_record_free(&record);
    return ok;
}

bool workload_write(Workload *workload, const TesseraSchedule *schedule, Error *error) {
    const JobOptions *options = &workload->renderer.options;
    if (options->images.count == 0 && !options->poses && !options->stats && !options->timeline) {
        return true;
    }
    release_first(workload);
    JobTrip trip = trip_begin(workload, schedule);
    if (workload->scratch && options->images.count == 0) {
        trip_use_scratch(&trip);
    }
    JobRecord record = job_record_make(true);
    const JobHeading heading = {workload->paths[0], options, 1, clock_seconds()};
    const bool ok =
        trip_convey(&trip, &record, error) && job_reports_write(&heading, &record, error);
    job_record_free(&record);
    return ok;
}
