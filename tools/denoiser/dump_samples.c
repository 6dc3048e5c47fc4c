/* Renders many scenes on one device, and writes the filter's inputs for the fitting script.
 *
 * Each line of standard input is a request, with tabs between its fields:
 *
 *     SCENE ENVIRONMENT STAGING WIDTH HEIGHT SEED SPP
 *
 * ENVIRONMENT is a map, or "-" for the scene's own light. STAGING is a name from `stagings`.
 * Standard output receives rows of DenoiseSample. */
#include <string.h>

#include "api/context.h"
#include "api/view.h"
#include "base/memory.h"
#include "device/frame_state.h"
#include "device/upload.h"
#include "kernel/filter/sample.h"
#include "pipeline/view_job.h"

enum {
    REQUEST_FIELDS = 7
};

typedef struct DumpStaging {
    const char *name;
    TesseraFloor floor;
    bool transparent;
    DenoiseSignal signal;
} DumpStaging;

static const DumpStaging stagings[] = {
    {"plain", TESSERA_FLOOR_NONE, false, DENOISE_COLOUR},
    {"ground", TESSERA_FLOOR_GROUND, false, DENOISE_COLOUR},
    {"transparent", TESSERA_FLOOR_NONE, true, DENOISE_COLOUR},
    {"matte", TESSERA_FLOOR_SHADOW, true, DENOISE_MATTE},
};

typedef struct Request {
    char scene[1024], environment[1024];
    const DumpStaging *staging; /* NULL if there is none of that name. */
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
    char staging[16];
    if (scanf(" %1023[^\t]\t%1023[^\t]%15s%d%d%u%u", request->scene, request->environment, staging,
              &request->width, &request->height, &request->seed, &request->spp) != REQUEST_FIELDS) {
        return false;
    }
    request->staging = NULL;
    for (size_t i = 0; i < COUNT_OF(stagings); i++) {
        if (strcmp(staging, stagings[i].name) == 0) {
            request->staging = &stagings[i];
        }
    }
    return true;
}

static bool load_scene(Dumper *dumper, const Request *request, Error *error) {
    const Request *first = &dumper->first;
    if (dumper->view && strcmp(request->scene, first->scene) == 0 &&
        strcmp(request->environment, first->environment) == 0 &&
        request->staging == first->staging && request->width == first->width &&
        request->height == first->height) {
        return true;
    }
    tessera_view_release(dumper->view);
    dumper->view = NULL;
    dumper->first = *request;
    TesseraViewDesc desc = {sizeof desc, .width = request->width, .height = request->height};
    if (strcmp(request->environment, "-") != 0) {
        desc.environment = tessera_environment_load(dumper->context, request->environment, error);
        if (!desc.environment) {
            return false;
        }
    }
    const TesseraWorldDesc world_desc = {sizeof world_desc, .floor = request->staging->floor};
    TesseraScene *scene = tessera_scene_load(dumper->context, request->scene, NULL, error);
    TesseraWorld *world = scene ? tessera_world_create(scene, &world_desc, error) : NULL;
    dumper->view = world ? tessera_view_create(world, &desc, error) : NULL;
    tessera_world_release(world);
    tessera_scene_release(scene);
    tessera_environment_release(desc.environment);
    return dumper->view != NULL;
}

/* Makes the film of `dump`, and sets its white. */
static bool trace(const Dumper *dumper, const Request *request, DenoiseJob *dump, Error *error) {
    const View *view = &dumper->view->view;
    const TesseraFrameDesc desc = {.spp = request->spp,
                                   .seed = request->seed,
                                   .transparent = request->staging->transparent,
                                   .see_through = request->staging->signal == DENOISE_MATTE,
                                   .crop = {0, 0, request->width, request->height}};
    FrameJob job;
    Metering metering;
    SceneView scene;
    if (!view_job_make(view, &desc, &job, error) ||
        !meter_read(dumper->view->meter, job.trace.max_depth, &metering, error) ||
        !device_upload(dumper->device, &view->placed, &scene, error) ||
        !host_film_create(job.crop, frame_job_planes(&job), &dump->film, error)) {
        return false;
    }
    /* Every pixel is traced, as those that are skipped are filled in only when developed. */
    job.silhouette = (Silhouette){.bounds = job.crop};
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

static bool write_samples(const DenoiseJob *job, Error *error) {
    for (int y = 0; y < job->film.area.height; y++) {
        for (int x = 0; x < job->film.area.width; x++) {
            const DenoiseSample sample = sample_read(job, x, y);
            (void)fwrite(&sample, sizeof sample, 1, stdout);
        }
    }
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set(error, STATUS_SYSTEM, "the samples cannot be written");
}

static bool serve(Dumper *dumper, const Request *request, Error *error) {
    if (!request->staging) {
        return error_in_field(error, "staging", "%s has an unknown staging", request->scene);
    }
    DenoiseJob job = {.spp = request->spp, .signal = request->staging->signal};
    const bool served = load_scene(dumper, request, error) && trace(dumper, request, &job, error) &&
                        write_samples(&job, error);
    host_film_free(&job.film);
    return served;
}

int main(void) {
    static char buffer[1 << 16];
    (void)setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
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
