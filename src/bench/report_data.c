/* JSON and CSV: every column, in plain units. */
#include "bench/reports.h"

#include <inttypes.h>
#include <math.h>

#include "base/markup.h"
#include "base/path.h"
#include "client/job_reports.h"

#define HASH_FORMAT "%016" PRIx64

/* As text, which comes back from a file exactly. */
static json_t *option_value_json(float value) {
    return json_sprintf("%g", value);
}

/* A map goes by its name alone, as a baseline may have been made in another folder. */
static void put_surroundings(json_t **job, const JobOptions *options) {
    const TesseraViewDesc *view = &options->view;
    json_put(job, "transparent",
             json_boolean(options->frame.transparent || options->frame.has_background));
    json_put(job, "see_through", json_boolean(options->frame.see_through));
    json_put(job, "env",
             options->environment ? json_text(path_name(options->environment)) : json_null());
    json_put(job, "env_rotate", option_value_json(view->environment_rotation));
    json_put(job, "env_scale",
             view->environment_scale > 0 ? option_value_json(view->environment_scale)
                                         : json_null());
    json_put(job, "sky", view->has_sky ? option_value_json(view->sky) : json_null());
    json_put(job, "no_lights", json_boolean(options->world.no_lights));
    json_put(job, "ground", json_boolean(options->ground));
    json_put(job, "shadow", json_boolean(options->shadow));
}

json_t *bench_job_json(const Bench *bench) {
    static const char *const guidings[] = {"auto", "on", "off"};
    const BenchJob *job = &bench->job;
    const Rect crop = job->crop;
    json_t *root = json_object();
    json_put(&root, "triangles", json_integer((json_int_t)job->triangles));
    json_put(&root, "resolution", json_pack("[i,i]", job->width, job->height));
    json_put(&root, "crop", json_pack("[i,i,i,i]", crop.x, crop.y, crop.width, crop.height));
    json_put(&root, "spp", json_integer(job->spp));
    json_put(&root, "max_depth", json_integer(job->max_depth));
    json_put(&root, "sampler",
             json_string(job->sampler == TESSERA_SAMPLER_SOBOL ? "sobol" : "independent"));
    json_put(&root, "denoise", json_string(job->denoise ? "fft" : "off"));
    json_put(&root, "scenes", json_integer((json_int_t)job->scenes));
    json_put(&root, "frames_each", json_integer((json_int_t)job->frames_each));
    const TesseraFrameDesc *frame = &job->options->frame;
    json_put(&root, "adaptive", json_boolean(frame->adaptive || frame->noise > 0));
    json_put(&root, "noise", option_value_json(frame->noise));
    json_put(&root, "guide", json_string(guidings[frame->guiding]));
    put_surroundings(&root, job->options);
    return root;
}

static json_t *runs_json(const Timing *timing) {
    json_t *runs = json_array();
    for (int i = 0; i < timing->runs; i++) {
        json_list_add(&runs, json_real(timing->seconds[i]));
    }
    return runs;
}

static json_t *configuration_json(const Bench *bench, const Configuration *configuration) {
    json_t *root = json_object();
    json_put(&root, "flags", json_string(schedule_flags(&configuration->asked).text));
    json_put(&root, "verdict", json_string(configuration_verdict(bench, configuration)));
    json_put(&root, "run_seconds", runs_json(&configuration->timing));
    if (!configuration_was_timed(configuration)) {
        json_put(&root, "reason", json_text(configuration->refusal.message));
        return root;
    }
    if (configuration->without_overlap) {
        json_put(&root, "run_seconds_without_overlap",
                 runs_json(&configuration->without_overlap->timing));
    }
    json_put(&root, "schedule",
             schedule_json(&configuration->run.schedule, configuration->run.tiles));
    json_put(&root, "image_hash", json_sprintf(HASH_FORMAT, configuration->image_hash));
    for (Figure figure = 0; figure < bench_figure_count(bench); figure++) {
        json_put(&root, figure_formats[figure].key,
                 json_figure(figure_value(bench, configuration, figure)));
    }
    return root;
}

json_t *bench_json(const Bench *bench) {
    const TesseraDeviceInfo *device = bench->device;
    json_t *configurations = json_array();
    for (size_t i = 0; i < bench->listed; i++) {
        json_list_add(&configurations, configuration_json(bench, &bench->configurations[i]));
    }
    json_t *root = json_object();
    json_put(&root, "format", json_integer(BENCH_FORMAT));
    json_put(&root, "version", json_text(bench->version));
    json_put(&root, "device", json_text(device->name));
    json_put(&root, "driver", device->driver[0] ? json_text(device->driver) : json_null());
    json_put(&root, "processors", json_integer(device->processors));
    json_put(&root, "scene", json_text(bench->job.path));
    json_put(&root, "job", bench_job_json(bench));
    json_put(&root, "runs", json_integer(bench->runs));
    json_put(&root, "best", json_string(schedule_flags(&bench->best->asked).text));
    json_put(&root, "diagnosis", json_text(bench->diagnosis));
    json_put(&root, "left_out", bench->left_out ? json_text(bench->left_out) : json_null());
    json_put(&root, "disturbed", json_boolean(bench_disturbance(bench).text[0]));
    json_put(&root, "configurations", configurations);
    return root;
}

static void print_csv_row(FILE *stream, const Bench *bench, const Configuration *configuration) {
    for (SweepAxis axis = 0; axis < AXIS_COUNT; axis++) {
        (void)fprintf(stream, "%s,", configuration_value(bench, configuration, axis).text);
    }
    for (Figure figure = 0; figure < bench_figure_count(bench); figure++) {
        const double value = figure_value(bench, configuration, figure);
        if (isfinite(value)) {
            (void)fprintf(stream, "%.12g", value);
        }
        (void)fputc(',', stream);
    }
    if (configuration_was_timed(configuration)) {
        (void)fprintf(stream, HASH_FORMAT, configuration->image_hash);
    }
    (void)fprintf(stream, ",%s,", configuration_verdict(bench, configuration));
    markup_csv_field(stream, configuration->refusal.message);
    (void)fputc('\n', stream);
}

void bench_print_csv(FILE *stream, const Bench *bench) {
    (void)fputs("tile,streams,block,launch,overlap,filter_priority,threads,", stream);
    for (Figure figure = 0; figure < bench_figure_count(bench); figure++) {
        (void)fprintf(stream, "%s,", figure_formats[figure].key);
    }
    (void)fputs("image_hash,verdict,reason\n", stream);
    for (size_t i = 0; i < bench->listed; i++) {
        print_csv_row(stream, bench, &bench->configurations[i]);
    }
}
