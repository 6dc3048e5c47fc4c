/* Usage: bench-embree SCENE
 *
 * Traces the rays of one path a pixel with tessera's CPU traversal and with Embree, one ray at a
 * time on one thread, and prints millions of rays per second of that thread's CPU time. The share
 * of rays that hit shows that all did the same work. */
#include <stdio.h>
#include <time.h>

#include "embree_scene.h"
#include "kernel/geometry/traverse.h"
#include "recorded_rays.h"
#include "render/loaded_scene.h"

enum {
    ROUNDS = 5 /* The tracers take turns, and each keeps its best time. */
};

typedef struct Timing {
    double seconds;
    size_t hits;
} Timing;

typedef struct Tracer {
    const char *name;
    RTCScene embree; /* NULL for tessera. */
    Timing closest, shadow;
} Tracer;

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void time_rays(RTCScene embree, const SceneView *view, const RayList *rays, RayKind kind,
                      Timing *best) {
    size_t hits = 0;
    const double start = thread_seconds();
    for (const Ray *ray = rays->items; ray < rays->items + rays->count; ray++) {
        hits += embree ? embree_scene_trace(embree, ray, kind)
                       : scene_intersect(view->features, view, ray, kind).primitive != NO_INDEX;
    }
    const double seconds = thread_seconds() - start;
    if (best->seconds == 0.0 || seconds < best->seconds) {
        *best = (Timing){seconds, hits};
    }
}

static void print_row(const Tracer *tracer, const RecordedRays *rays) {
    const double closest = 1e-6 * (double)rays->closest.count;
    const double shadow = 1e-6 * (double)rays->shadow.count;
    const double hits = 1e-6 * (double)(tracer->closest.hits + tracer->shadow.hits);
    printf("%-20s %8.2f %8.2f %8.2f %9.4f%%\n", tracer->name, closest / tracer->closest.seconds,
           shadow / tracer->shadow.seconds,
           (closest + shadow) / (tracer->closest.seconds + tracer->shadow.seconds),
           100.0 * hits / (closest + shadow));
}

static void race(Tracer *tracers, size_t count, const SceneView *view, const RecordedRays *rays) {
    for (int round = 0; round < ROUNDS; round++) {
        for (Tracer *tracer = tracers; tracer < tracers + count; tracer++) {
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

static bool compare(const LoadedScene *loaded, Error *error) {
    const SceneView *view = compiled_scene_view(loaded->compiled);
    if (view->features &
        (FEATURE_QUADRICS | FEATURE_INSTANCES | FEATURE_CUTOUTS | FEATURE_SCATTERING)) {
        return error_set(error, STATUS_BAD_INPUT, "the scene must be of opaque triangles alone");
    }
    const SceneSettings *frame = &loaded->scene.settings;
    const TraceSettings settings = trace_settings_make(frame, &loaded->staging.camera);
    RecordedRays rays = {0};
    RTCDevice device = rtcNewDevice(NULL);
    Tracer tracers[] = {
        {.name = "tessera"},
        {.name = "Embree", .embree = embree_scene_make(device, loaded->compiled, false, error)},
        {.name = "Embree, watertight",
         .embree = embree_scene_make(device, loaded->compiled, true, error)},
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
    LoadedScene loaded;
    if (!loaded_scene_read(&loaded, argv[1], &(RenderOptions){0}, &error) ||
        !compare(&loaded, &error)) {
        fprintf(stderr, "%s\n", error.message);
    }
    loaded_scene_free(&loaded);
    return (int)error.status;
}
