/* Usage: bench-embree SCENE
 *
 * Traces the rays of one path a pixel with tessera's CPU traversal and with Embree, one ray at a
 * time on one thread, and prints millions of rays per second of that thread's CPU time. The share
 * of rays that hit shows that all did the same work. */
#include <stdio.h>
#include <time.h>

#include "api/view.h"
#include "embree_scene.h"
#include "kernel/geometry/traverse.h"
#include "recorded_rays.h"

enum {
    ROUNDS = 5 /* The tracers take turns, and each keeps its best time. */
};

typedef struct RayTiming {
    double seconds;
    size_t hits;
} RayTiming;

typedef struct Contender {
    const char *name;
    RTCScene embree; /* NULL for tessera. */
    RayTiming closest, shadow;
} Contender;

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void time_rays(RTCScene embree, const SceneView *view, const RayList *rays, RayKind kind,
                      RayTiming *best) {
    size_t hits = 0;
    const double start = thread_seconds();
    for (const Ray *ray = rays->items; ray < rays->items + rays->count; ray++) {
        hits += embree
                    ? embree_scene_trace(embree, ray, kind)
                    : scene_intersect(view->features, view, ray, kind, 0.0f).primitive != NO_INDEX;
    }
    const double seconds = thread_seconds() - start;
    if (best->seconds == 0.0 || seconds < best->seconds) {
        *best = (RayTiming){seconds, hits};
    }
}

static void print_row(const Contender *tracer, const RecordedRays *rays) {
    const double closest = 1e-6 * (double)rays->closest.count;
    const double shadow = 1e-6 * (double)rays->shadow.count;
    const double hits = 1e-6 * (double)(tracer->closest.hits + tracer->shadow.hits);
    printf("%-20s %8.2f %8.2f %8.2f %9.4f%%\n", tracer->name, closest / tracer->closest.seconds,
           shadow / tracer->shadow.seconds,
           (closest + shadow) / (tracer->closest.seconds + tracer->shadow.seconds),
           100.0 * hits / (closest + shadow));
}

static void race(Contender *tracers, size_t count, const SceneView *view,
                 const RecordedRays *rays) {
    for (int round = 0; round < ROUNDS; round++) {
        for (Contender *tracer = tracers; tracer < tracers + count; tracer++) {
            time_rays(tracer->embree, view, &rays->closest, RAY_SCATTERED, &tracer->closest);
            time_rays(tracer->embree, view, &rays->shadow, RAY_SHADOW, &tracer->shadow);
        }
    }
    printf("%zu closest-hit rays, %zu shadow rays, Embree %s\n", rays->closest.count,
           rays->shadow.count, RTC_VERSION_STRING);
    printf("%-20s %8s %8s %8s %10s\n", "Mrays/s", "closest", "shadow", "all", "hit");
    for (size_t i = 0; i < count; i++) {
        print_row(&tracers[i], rays);
    }
}

static bool compare(const View *staged, Error *error) {
    const SceneView *view = &staged->placed.host;
    if (view->features &
        (FEATURE_QUADRICS | FEATURE_INSTANCES | FEATURE_CUTOUTS | FEATURE_SCATTERING)) {
        return error_set(error, STATUS_BAD_INPUT, "the scene must be of opaque triangles alone");
    }
    const SceneSettings *frame = &staged->settings;
    const TraceSettings settings = trace_settings_make(frame, &staged->camera);
    RecordedRays rays = {0};
    RTCDevice device = rtcNewDevice(NULL);
    Contender tracers[] = {
        {.name = "tessera"},
        {.name = "Embree", .embree = embree_scene_make(device, &staged->placed, false, error)},
        {.name = "Embree, watertight",
         .embree = embree_scene_make(device, &staged->placed, true, error)},
    };
    const bool ready = tracers[1].embree && tracers[2].embree &&
                       rays_record(view, &settings, frame->width, frame->height, &rays, error);
    if (ready) {
        race(tracers, COUNT_OF(tracers), view, &rays);
    }
    rtcReleaseScene(tracers[1].embree);
    rtcReleaseScene(tracers[2].embree);
    rtcReleaseDevice(device);
    array_free(&rays.closest);
    array_free(&rays.shadow);
    return ready;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: bench-embree SCENE\n", stderr);
        return STATUS_BAD_INPUT;
    }
    Error error = {0};
    const TesseraContextDesc on_cpu = {sizeof on_cpu, .device = TESSERA_DEVICE_CPU};
    TesseraContext *context = tessera_context_create(&on_cpu, &error);
    TesseraScene *scene = context ? tessera_scene_load(context, argv[1], NULL, &error) : NULL;
    TesseraWorld *world = scene ? tessera_world_create(scene, NULL, &error) : NULL;
    TesseraView *view = world ? tessera_view_create(world, NULL, &error) : NULL;
    if (!view || !compare(&view->view, &error)) {
        fprintf(stderr, "%s\n", error.message);
    }
    tessera_view_release(view);
    tessera_world_release(world);
    tessera_scene_release(scene);
    tessera_context_release(context);
    return (int)error.status;
}
