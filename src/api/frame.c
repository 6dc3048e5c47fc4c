/* Submitting frames, and waiting for them. frame_layers.c hands out what they made. */
#include "api/frame.h"

#include "api/call.h"
#include "api/context.h"
#include "api/scene.h"
#include "base/clock.h"
#include "device/upload.h"
#include "pipeline/pipeline.h"
#include "pipeline/view_job.h"
#include "scene/scene_limits.h"

#define MOST_STOPS 64.0

/* NaN is outside every range. */
static bool check_range(double value, double least, double most, const char *field, Error *error) {
    return (value >= least && value <= most) ||
           error_in_field(error, field, "%s is %.10g, and must be from %.10g to %.10g", field,
                          value, least, most);
}

static bool check_desc(const TesseraFrameDesc *desc, Error *error) {
    return check_range(desc->spp, 0, FILM_MAX_SPP, "spp", error) &&
           check_range(desc->max_depth, 0, LIMIT_DEPTH, "max_depth", error) &&
           check_range(desc->guiding, 0, TESSERA_GUIDING_OFF, "guiding", error) &&
           check_range(desc->sampler, 0, TESSERA_SAMPLER_INDEPENDENT, "sampler", error) &&
           check_range(desc->clamp, 0, INFINITY, "clamp", error) &&
           check_range(desc->layers, 0, TESSERA_LAYER_BIT(TESSERA_LAYER_COUNT) - 1, "layers",
                       error) &&
           check_range(desc->exposure_mode, 0, TESSERA_EXPOSURE_AUTO, "exposure_mode", error) &&
           check_range(desc->exposure, -MOST_STOPS, MOST_STOPS, "exposure", error) &&
           check_range(desc->tone_map, 0, TESSERA_TONE_MAP_NEUTRAL, "tone_map", error) &&
           check_range(desc->noise, 0, 1, "noise", error) &&
           check_range(desc->time_limit, 0, INFINITY, "time_limit", error) &&
           check_range(desc->checkpoint_interval, 0, INFINITY, "checkpoint_interval", error);
}

static bool read_cluster(const TesseraCluster *given, TesseraCluster *cluster, Error *error) {
    if (!api_read_desc(given, cluster, error)) {
        return false;
    }
    cluster->ranks = cluster->ranks ? cluster->ranks : 1;
    return (cluster->rank >= 0 && cluster->rank < cluster->ranks &&
            (cluster->ranks == 1 || (cluster->sum && cluster->broadcast))) ||
           error_in_field(error, "cluster",
                          "a cluster needs a rank below its count of ranks, and both functions");
}

/* Films of unlike scenes must never be added, and only their files tell them apart. */
static bool check_identity(const TesseraView *view, const FrameTask *task, Error *error) {
    return view->view.identity.has_files || (!task->checkpoint && task->cluster.ranks == 1) ||
           error_in_field(
               error, task->checkpoint ? "checkpoint" : "cluster",
               "checkpoints and clusters need a scene from a file, loaded for_checkpoints");
}

static bool read_request(TesseraFrame *frame, const TesseraFrameDesc *desc, Error *error) {
    FrameTask *task = &frame->task;
    if (desc->checkpoint && !(frame->checkpoint = string_format(error, "%s", desc->checkpoint))) {
        return false;
    }
    task->checkpoint = frame->checkpoint;
    task->checkpoint_interval = desc->has_checkpoint_interval ? desc->checkpoint_interval : -1;
    task->deadline = desc->time_limit > 0 ? clock_seconds() + desc->time_limit : INFINITY;
    task->noise_goal = desc->noise;
    task->records_spans = desc->record_spans;
    task->progress = desc->progress;
    task->progress_user = desc->progress_user;
    return check_desc(desc, error) &&
           context_read_schedule(desc->schedule, &task->schedule, error) &&
           read_cluster(desc->cluster, &task->cluster, error) &&
           check_identity(frame->view, task, error) &&
           view_job_make(&frame->view->view, desc, &task->job, error);
}

static void warn_of_darkness(const TesseraView *view, const Metering *metering) {
    TesseraMessage message = {TESSERA_LOG_WARNING, view->scene->info.path, NULL, NULL, 1};
    if (metering->sees_nothing) {
        message.text = "nothing is visible from this camera";
        message.field = view->info.chose_look_at ? "look_at" : "camera";
    } else if (metering->is_nearly_black && view->view.is_lit_by_file) {
        message.text = "the file's own lights leave the model nearly black";
        message.field = "no_lights";
    }
    if (message.text) {
        context_log(view->context, &message);
    }
}

static bool meter(TesseraFrame *frame, const TesseraFrameDesc *desc, Error *error) {
    const TesseraView *view = frame->view;
    FrameTask *task = &frame->task;
    FrameJob *job = &task->job;
    TesseraFrameInfo *info = &task->info;
    const LightProbe probe = light_probe_take(&view->view, job->trace.max_depth);
    job->light_unit = job->white = probe.light_unit;
    job->guiding = view_job_guiding(job, probe.rebound_share);
    task->probe_met_scene = probe.met_scene;
    info->chose_exposure = desc->exposure_mode == TESSERA_EXPOSURE_AUTO ||
                           (desc->exposure_mode == TESSERA_EXPOSURE_DEFAULT && view->view.is_model);
    info->exposure = desc->exposure_mode == TESSERA_EXPOSURE_FIXED ? desc->exposure : 0;
    if (!info->chose_exposure && !(frame_job_planes(job) & FILM_GUIDES)) {
        return true;
    }
    Metering metering;
    if (!meter_read(view->meter, job->trace.max_depth, &metering, error)) {
        return false;
    }
    job->white = metering.white;
    job->trace.depth_scale = metering.depth_scale;
    info->exposure = info->chose_exposure ? metering.exposure_stops : info->exposure;
    if (metering.is_fresh && view->view.is_model) {
        warn_of_darkness(view, &metering);
    }
    return true;
}

static void describe_request(TesseraFrame *frame, const TesseraFrameDesc *desc) {
    static const ToneMap tone_maps[] = {[TESSERA_TONE_MAP_CLAMP] = TONE_MAP_CLAMP,
                                        [TESSERA_TONE_MAP_ACES] = TONE_MAP_ACES,
                                        [TESSERA_TONE_MAP_NEUTRAL] = TONE_MAP_NEUTRAL};
    const FrameJob *job = &frame->task.job;
    TesseraFrameInfo *info = &frame->task.info;
    const TesseraToneMap usual =
        frame->view->view.is_model ? TESSERA_TONE_MAP_NEUTRAL : TESSERA_TONE_MAP_CLAMP;
    const int crop[] = {job->crop.x, job->crop.y, job->crop.width, job->crop.height};
    memcpy(info->crop, crop, sizeof crop);
    info->width = job->width;
    info->height = job->height;
    info->requested_spp = job->spp;
    info->max_depth = job->trace.max_depth;
    info->tone_map = desc->tone_map == TESSERA_TONE_MAP_DEFAULT ? usual : desc->tone_map;
    frame->display = (Display){.exposure = info->exposure,
                               .tone_map = tone_maps[info->tone_map],
                               .has_background = desc->has_background};
    memcpy(frame->display.background, desc->background, sizeof desc->background);
}

/* The host's work comes first, since the device may still be starting. */
static bool prepare(TesseraFrame *frame, const TesseraFrameDesc *given, Error *error) {
    const View *view = &frame->view->view;
    FrameTask *task = &frame->task;
    TesseraFrameDesc desc;
    const double start = clock_seconds();
    if (!api_read_desc(given, &desc, error) || !read_request(frame, &desc, error) ||
        !meter(frame, &desc, error)) {
        return false;
    }
    describe_request(frame, &desc);
    task->job.dark /= exp2f(task->info.exposure);
    task->fingerprint = view_job_fingerprint(view, &task->job);
    const double metered = clock_seconds();
    Device *device = context_device(frame->view->context, error);
    const double started = clock_seconds();
    if (!device || !device_upload(device, &view->placed, &task->scene, error)) {
        return false;
    }
    task->scene.features |= task->job.trace.see_through ? FEATURE_MATTE : 0;
    task->scene_bytes = view->placed.summary.bytes;
    task->info.meter_seconds = metered - start;
    task->info.device_wait_seconds = started - metered;
    task->info.upload_seconds = clock_seconds() - started;
    return true;
}

bool tessera_view_prepare(TesseraView *view, const TesseraFrameDesc *desc, TesseraError *error) {
    ApiCall call = api_enter(view->context, error);
    TesseraFrame trial = {.view = view};
    const bool prepared = prepare(&trial, desc, &call.error);
    free(trial.checkpoint);
    return api_leave(&call, prepared);
}

static void frame_free(TesseraFrame *frame) {
    frame_state_free(&frame->task.state);
    array_free(&frame->task.spans);
    free(frame->checkpoint);
    tessera_view_release(frame->view);
    free(frame);
}

TesseraFrame *tessera_frame_submit(TesseraView *view, const TesseraFrameDesc *desc,
                                   TesseraError *error) {
    ApiCall call = api_enter(view->context, error);
    TesseraFrame *frame = memory_zeroed(1, sizeof *frame, &call.error);
    if (frame) {
        frame->view = view_retain(view);
        frame->fetch_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        if (!prepare(frame, desc, &call.error) ||
            !pipeline_submit(view->context->pipeline, &frame->task, &call.error)) {
            frame_free(frame);
            frame = NULL;
        }
    }
    return api_leave_with(&call, frame);
}

bool tessera_frame_poll(TesseraFrame *frame, double seconds) {
    return pipeline_wait(frame->view->context->pipeline, &frame->task, seconds);
}

bool frame_wait(TesseraFrame *frame, Error *error) {
    tessera_frame_poll(frame, INFINITY);
    if (frame->task.error.status != STATUS_OK) {
        *error = frame->task.error;
        return false;
    }
    return true;
}

bool tessera_frame_wait(TesseraFrame *frame, TesseraError *error) {
    ApiCall call = api_enter(frame->view->context, error);
    return api_leave(&call, frame_wait(frame, &call.error));
}

void tessera_frame_stop(TesseraFrame *frame) {
    frame->task.must_stop = true;
}

void tessera_frame_cancel(TesseraFrame *frame) {
    pipeline_cancel(frame->view->context->pipeline, &frame->task);
}

const TesseraFrameInfo *tessera_frame_info(const TesseraFrame *frame) {
    return &frame->task.info;
}

void tessera_frame_release(TesseraFrame *frame) {
    if (frame) {
        tessera_frame_cancel(frame);
        tessera_frame_poll(frame, INFINITY);
        frame_free(frame);
    }
}
