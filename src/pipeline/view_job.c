#include "pipeline/view_job.h"

#include "base/digest.h"
#include "film/layers.h"
#include "image/primaries.h"
#include "pipeline/view_silhouette.h"

#define ERROR_DARK 0.1f

/* Fewer paths than this scatter twice round a model in the open, which has little to learn. */
#define GUIDING_LEAST_REBOUNDS 0.3f

enum {
    NOISE_MOST_SPP = 16384
};

static bool choose_crop(const SceneSettings *settings, const int asked[4], Rect *crop,
                        Error *error) {
    const int width = settings->width, height = settings->height;
    if ((asked[0] | asked[1] | asked[2] | asked[3]) == 0) {
        *crop = settings_crop(settings);
        return (crop->width > 0 && crop->height > 0) ||
               error_in_field(error, "crop", "the film's crop holds no pixel of the %dx%d frame",
                              width, height);
    }
    *crop = (Rect){asked[0], asked[1], asked[2], asked[3]};
    return (crop->x >= 0 && crop->y >= 0 && crop->width > 0 && crop->height > 0 &&
            crop->width <= width - crop->x && crop->height <= height - crop->y) ||
           error_in_field(error, "crop", "%d,%d,%d,%d is outside the %dx%d frame", crop->x, crop->y,
                          crop->width, crop->height, width, height);
}

static void job_take_film(FrameJob *job, const SceneSettings *settings) {
    job->has_gbuffer = settings->has_gbuffer;
    job->layers |= settings->has_gbuffer ? layers_beside_colour() : 0;
    job->balances_white = settings->white_point.y > 0;
    if (job->balances_white) {
        job->white_balance = primaries_white_balance(settings->white_point);
    }
}

static bool sky_is_even(const LightView *lights) {
    for (uint32_t i = 0; i < lights->far_count; i++) {
        if (lights->far[i].kind != FAR_DISTANT) {
            return false;
        }
    }
    return true;
}

/* Where only some of a pixel's samples cross a volume, the sky is split at random between what is
 * filtered and what is not, which leaves specks. A map would lose more than those to the filter. */
static bool wants_filtered_background(const View *view) {
    return view->has_blur || (view->has_volumes && sky_is_even(&view->placed.host.lights));
}

bool view_job_make(const View *view, const TesseraFrameDesc *desc, FrameJob *job, Error *error) {
    const SceneSettings *settings = &view->settings;
    const bool is_adaptive = desc->adaptive || desc->noise > 0;
    *job = (FrameJob){
        .trace = trace_settings_make(settings, &view->camera),
        .width = settings->width,
        .height = settings->height,
        .scene_bounds = view->placed.summary.bounds,
        .guiding = desc->guiding,
        .spp = desc->spp         ? desc->spp
               : desc->noise > 0 ? NOISE_MOST_SPP
                                 : settings->spp,
        .layers = desc->layers | (is_adaptive ? TESSERA_LAYER_BIT(TESSERA_LAYER_ERROR) : 0),
        .is_adaptive = is_adaptive,
        .denoise = !desc->no_denoise,
        .keep_guides = desc->checkpoint != NULL,
        .has_format_1_halo = desc->checkpoint && checkpoint_began_in_format_1(desc->checkpoint),
        .device_only = desc->device_only && !is_adaptive, /* The host reads its errors. */
        .white = 1,
        .light_unit = 1,
        .dark = ERROR_DARK,
        .normals_to_pose = view->normals_to_pose,
        .depth_to_pose = view->depth_to_pose,
        .origin = view->origin,
    };
    job_take_film(job, settings);
    TraceSettings *trace = &job->trace;
    trace->max_depth = desc->has_max_depth ? desc->max_depth : settings->max_depth;
    trace->sampler = desc->sampler == TESSERA_SAMPLER_SOBOL ? SAMPLER_SOBOL : SAMPLER_INDEPENDENT;
    trace->seed = desc->seed;
    trace->indirect_clamp = desc->clamp > 0 ? desc->clamp : INFINITY;
    trace->transparent = desc->transparent || desc->has_background || view->has_shadow_floor;
    trace->see_through = desc->see_through;
    trace->filters_background = wants_filtered_background(view) && !trace->transparent;
    job->has_matte = desc->see_through || view->has_shadow_floor;
    job->silhouette = view_silhouette(view, trace);
    return (trace->transparent || !desc->see_through ||
            error_in_field(error, "transparent",
                           "glass can show only a background that is left out")) &&
           choose_crop(settings, desc->crop, &job->crop, error);
}

/* What a limit cuts off depends on how the light was sampled, so guiding would change the picture.
 */
TesseraGuiding view_job_guiding(const FrameJob *job, float rebound_share) {
    const bool is_clamped =
        job->trace.indirect_clamp < INFINITY || job->trace.max_component < INFINITY;
    const bool declines = is_clamped || rebound_share < GUIDING_LEAST_REBOUNDS;
    return job->guiding == TESSERA_GUIDING_AUTO && declines ? TESSERA_GUIDING_OFF : job->guiding;
}

/* By value, not by the bytes of structs, whose layout is free to change. */
Fingerprint view_job_fingerprint(const View *view, const FrameJob *job) {
    const ViewIdentity *identity = &view->identity;
    const TraceSettings *trace = &job->trace;
    const Rect area = frame_job_film_area(job);
    const int64_t frame[] = {job->width,       job->height,       area.x,      area.y,
                             area.width,       area.height,       trace->seed, trace->sampler,
                             trace->max_depth, trace->transparent};
    uint64_t options = digest_add(0, frame, sizeof frame);
    options = digest_add(options, &trace->indirect_clamp, sizeof trace->indirect_clamp);
    options = digest_add(options, identity->format_1_options, identity->format_1_size);
    /* What format 1 lacked counts only where it is used, so that its checkpoints still match. */
    const uint64_t later[] = {identity->later_options, trace->see_through, job->is_adaptive};
    if (later[0] || later[1] || later[2]) {
        options = digest_add(options, later, sizeof later);
    }
    return (Fingerprint){identity->files, options, identity->format_1_files};
}
