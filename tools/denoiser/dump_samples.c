/* Renders many scenes on one device, and writes the filter's inputs for the fitting script.
 *
 * Each line of standard input is a request: SCENE OUTPUT WIDTH HEIGHT SEED SPP, parted by tabs.
 * OUTPUT receives the frame's white as a float, then rows of DenoiseSample. */
#include <string.h>

#include "api/context.h"
#include "api/view.h"
#include "base/output_file.h"
#include "device/frame_state.h"
#include "device/upload.h"
#include "kernel/filter/sample.h"
#include "pipeline/view_job.h"

enum {
    REQUEST_FIELDS = 6
};

typedef struct Request {
    char scene[1024], output[1024];
    int width, height;
    uint32_t seed, spp;
} Request;

typedef struct Dumper {
    TesseraContext *context;
    Device *device;
    Request first; /* The one that loaded the scene. */
    TesseraView *view;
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
    tessera_view_release(dumper->view);
    dumper->first = *request;
    const TesseraViewDesc desc = {sizeof desc, .width = request->width, .height = request->height};
    TesseraScene *scene = tessera_scene_load(dumper->context, request->scene, NULL, error);
    TesseraWorld *world = scene ? tessera_world_create(scene, NULL, error) : NULL;
    dumper->view = world ? tessera_view_create(world, &desc, error) : NULL;
    tessera_world_release(world);
    tessera_scene_release(scene);
    return dumper->view != NULL;
}

/* Fills in the film and the white of `dump`. */
static bool trace(const Dumper *dumper, const Request *request, DenoiseJob *dump, Error *error) {
    const View *view = &dumper->view->view;
    const TesseraFrameDesc desc = {.spp = request->spp,
                                   .seed = request->seed,
                                   .crop = {0, 0, request->width, request->height}};
    FrameJob job;
    Metering metering;
    SceneView scene;
    if (!view_job_make(view, &desc, &job, error) ||
        !meter_read(dumper->view->meter, job.trace.max_depth, &metering, error) ||
        !device_upload(dumper->device, &view->placed, &scene, error)) {
        return false;
    }
    job.trace.depth_scale = metering.depth_scale;
    job.light_unit = light_probe_take(view, job.trace.max_depth).light_unit;
    dump->white = metering.white / job.light_unit;
    FrameState frame;
    const bool traced =
        frame_state_begin(&frame, dumper->device, &scene, &job, &(TesseraSchedule){0}, error) &&
        frame_state_run_pass(&frame, &(Pass){.sample_count = request->spp}, error) &&
        frame_state_read_film(&frame, &dump->film, error);
    frame_state_free(&frame);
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
        !host_film_create((Rect){0, 0, request->width, request->height}, FILM_GUIDES, &job.film,
                          error)) {
        return false;
    }
    const bool served =
        trace(dumper, request, &job, error) && write_samples(&job, request->output, error);
    host_film_free(&job.film);
    return served;
}

int main(void) {
    Error error = {0};
    Dumper dumper = {.context = tessera_context_create(NULL, &error)};
    dumper.device = dumper.context ? context_device(dumper.context, &error) : NULL;
    bool succeeded = dumper.device != NULL;
    workers_enter(succeeded ? dumper.context->workers : NULL);
    for (Request request; succeeded && request_read(&request);) {
        succeeded = serve(&dumper, &request, &error);
    }
    if (!succeeded) {
        fprintf(stderr, "%s\n", error.message);
    }
    tessera_view_release(dumper.view);
    tessera_context_release(dumper.context);
    return (int)error.status;
}
