/* Renders many scenes on one back end, and writes the filter's inputs for the fitting script.
 *
 * Each line of standard input is a request: SCENE OUTPUT WIDTH HEIGHT SEED SPP, parted by tabs.
 * OUTPUT receives the frame's white as a float, then rows of DenoiseSample. */
#include <string.h>

#include "base/output_file.h"
#include "film/host_film.h"
#include "kernel/filter/sample.h"
#include "render/prepass.h"

enum {
    REQUEST_FIELDS = 6
};

typedef struct Request {
    char scene[1024], output[1024];
    int width, height;
    uint32_t seed, spp;
} Request;

typedef struct Dumper {
    Backend *backend;
    Request first; /* The one that loaded the scene. */
    LoadedScene loaded;
    Prepass prepass;
} Dumper;

static bool request_read(Request *request) {
    return scanf(" %1023[^\t]\t%1023[^\t]%d%d%u%u", request->scene, request->output,
                 &request->width, &request->height, &request->seed,
                 &request->spp) == REQUEST_FIELDS;
}

static bool load_scene(Dumper *dumper, const Request *request, Error *error) {
    const Request *first = &dumper->first;
    if (strcmp(request->scene, first->scene) == 0 && request->width == first->width &&
        request->height == first->height) {
        return true;
    }
    loaded_scene_free(&dumper->loaded);
    dumper->first = *request;
    const RenderOptions options = {.staging = {.width = request->width, .height = request->height}};
    return loaded_scene_read(&dumper->loaded, first->scene, &options, error) &&
           prepass_run(&dumper->loaded, &dumper->prepass, error) &&
           backend_load_scene(dumper->backend, dumper->loaded.compiled, error);
}

static bool trace(const Dumper *dumper, const Request *request, const Film *film, Error *error) {
    FrameJob job = {
        .trace =
            trace_settings_make(&dumper->loaded.scene.settings, &dumper->loaded.staging.camera),
        .width = request->width,
        .height = request->height,
        .crop = film->area,
        .spp = request->spp,
        .keep_guides = true,
    };
    job.trace.seed = request->seed;
    job.trace.depth_scale = dumper->prepass.depth_scale;
    if (!backend_begin_frame(dumper->backend, &job, &(Schedule){0}, error)) {
        return false;
    }
    const bool traced =
        backend_run_pass(dumper->backend, &(Pass){.sample_count = request->spp}, error) &&
        backend_read_film(dumper->backend, film, error);
    backend_end_frame(dumper->backend);
    return traced;
}

static bool write_samples(const DenoiseJob *job, const char *path, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) {
        return false;
    }
    fwrite(&job->white, sizeof job->white, 1, file.stream);
    for (int y = 0; y < job->film.area.height; y++) {
        for (int x = 0; x < job->film.area.width; x++) {
            const DenoiseSample sample = sample_read(job, x, y);
            fwrite(&sample, sizeof sample, 1, file.stream);
        }
    }
    return output_file_commit(&file, error);
}

static bool serve(Dumper *dumper, const Request *request, Error *error) {
    DenoiseJob job = {.spp = request->spp};
    if (!load_scene(dumper, request, error) ||
        !host_film_create((Rect){0, 0, request->width, request->height}, true, &job.film, error)) {
        return false;
    }
    job.white = dumper->prepass.white;
    const bool served =
        trace(dumper, request, &job.film, error) && write_samples(&job, request->output, error);
    host_film_free(&job.film);
    return served;
}

int main(void) {
    Error error = {0}, fallback = {0};
    DeviceInfo device;
    Dumper dumper = {
        .backend = backend_open((DeviceChoice){DEVICE_AUTO, 0}, &(Schedule){0}, false, &error)};
    bool succeeded = dumper.backend && backend_wait(dumper.backend, &device, &fallback, &error);
    for (Request request; succeeded && request_read(&request);) {
        succeeded = serve(&dumper, &request, &error);
    }
    if (!succeeded) {
        fprintf(stderr, "%s\n", error.message);
    }
    loaded_scene_free(&dumper.loaded);
    backend_close(dumper.backend);
    return (int)error.status;
}
