/* Opening and closing a render. Frames are in render_frame.c, and files in render_outputs.c. */
#include "render/render.h"

#include <omp.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/input_log.h"
#include "render/prepass.h"

static FrameJob job_make(const LoadedScene *loaded, const RenderOptions *options) {
    const SceneSettings *settings = &loaded->scene.settings;
    FrameJob job = {
        .trace = trace_settings_make(settings, &loaded->staging.camera),
        .width = settings->width,
        .height = settings->height,
        .crop = loaded->crop,
        .spp = settings->spp,
        .denoise = !options->no_denoise,
        .layers = options->aov ? 31U << TESSERA_LAYER_RAW : 0,
        .keep_guides = options->checkpoint != NULL,
        .white = 1,
    };
    job.trace.sampler = options->sampler;
    job.trace.seed = (uint32_t)options->seed.value;
    job.trace.transparent = options->transparent;
    if (options->clamp > 0) {
        job.trace.indirect_clamp = (float)options->clamp;
    }
    return job;
}

static bool exposure_is_automatic(const Render *render) {
    const ExposureMode mode = render->options.exposure.mode;
    return mode == EXPOSURE_AUTO || (mode == EXPOSURE_DEFAULT && render->loaded.scene.is_model);
}

static Display display_make(const RenderOptions *options, bool is_model) {
    const ToneMap usual = is_model ? TONE_MAP_NEUTRAL : TONE_MAP_CLAMP;
    return (Display){.exposure = (float)options->exposure.stops,
                     .tone_map = options->tone_map.given ? options->tone_map.tone_map : usual};
}

static bool measure_frame(Render *render, Error *error) {
    if (!frame_job_has_guides(&render->job) && !exposure_is_automatic(render)) {
        return true;
    }
    const double start = clock_seconds();
    Prepass prepass;
    if (!prepass_run(&render->loaded, &prepass, error)) {
        return false;
    }
    render->job.trace.depth_scale = prepass.depth_scale;
    render->job.white = prepass.white;
    if (exposure_is_automatic(render)) {
        render->display.exposure = prepass.exposure_stops;
    }
    render->seconds.prepass = clock_seconds() - start;
    return true;
}

static void print_chosen_flags(const Render *render) {
    const char *flags = render->loaded.staging.flags;
    if (*flags == '\0' && !exposure_is_automatic(render)) {
        return;
    }
    fprintf(stderr, "%s: chose%s%s", render->loaded.path, *flags ? " " : "", flags);
    if (exposure_is_automatic(render)) {
        fprintf(stderr, " --exposure %g", render->display.exposure);
    }
    fputc('\n', stderr);
}

/* A model's texture may well have the name of the default output. */
static bool check_inputs_are_spared(const InputLog *inputs, const RenderOptions *options,
                                    Error *error) {
    const OutputPaths written = render_options_written_paths(options);
    for (int i = 0; i < written.count; i++) {
        if (input_log_holds(inputs, written.paths[i])) {
            return error_at(
                error, ((Place){written.paths[i], 0}),
                "the scene reads this file, so it is not overwritten; name another output");
        }
    }
    return true;
}

static bool load(Render *render, const char *scene_path, Error *error) {
    const RenderOptions *options = &render->options;
    if (!loaded_scene_read(&render->loaded, scene_path, options, error)) {
        return false;
    }
    const InputLog *inputs = render->loaded.inputs;
    InputDigests digests = {0};
    const bool loaded = check_inputs_are_spared(inputs, options, error) &&
                        input_logs_digest(&inputs, 1, &digests, error);
    render->files_digest = digests.format_1;
    return loaded;
}

static bool prepare_job(Render *render, const char *scene_path, Error *error) {
    const RenderOptions *options = &render->options;
    if (!load(render, scene_path, error)) {
        return false;
    }
    if (render->cluster->rank == 0) {
        warnings_print(&render->loaded.warnings);
    }
    render->job = job_make(&render->loaded, options);
    render->display = display_make(options, render->loaded.scene.is_model);
    if (!measure_frame(render, error)) {
        return false;
    }
    if (!options->quiet) {
        print_chosen_flags(render);
    }
    return true;
}

static bool prepare_device(Render *render, Error *error) {
    const double start = clock_seconds();
    Error fallback = {0};
    if (!backend_wait(render->backend, &render->device, &fallback, error)) {
        return false;
    }
    if (fallback.status != STATUS_OK && !render->options.quiet) {
        fprintf(stderr, "Rendering on the CPU: %s\n", fallback.message);
    }
    const double started = clock_seconds();
    const bool loaded = backend_load_scene(render->backend, render->loaded.compiled, error);
    render->seconds.device_wait = started - start;
    render->seconds.upload = clock_seconds() - started;
    return loaded;
}

bool render_open_in_cluster(Render *render, const char *scene_path, const RenderOptions *options,
                            const Cluster *cluster, Error *error) {
    *render = (Render){.options = *options, .cluster = cluster, .seconds.start = clock_seconds()};
    if (options->schedule.threads > 0) {
        omp_set_num_threads(options->schedule.threads); /* For loading and the pre-pass too. */
    }
    render->backend =
        backend_open(options->device, &options->schedule, !options->no_denoise, error);
    return render->backend && prepare_job(render, scene_path, error) &&
           prepare_device(render, error);
}

bool render_open(Render *render, const char *scene_path, const RenderOptions *options,
                 Error *error) {
    return render_open_in_cluster(render, scene_path, options, &cluster_of_one, error);
}

void render_close(Render *render) {
    loaded_scene_free(&render->loaded);
    backend_close(render->backend);
    array_free(&render->spans);
}
