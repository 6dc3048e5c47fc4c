#include "cpu/trace.h"

#include "kernel/film/develop_surface.h"
#include "kernel/path/path_background.h"
#include "kernel/path/path_trace.h"

enum {
    FEATURES_UNUSUAL = FEATURES_SHOWPIECE | FEATURE_GUIDING
};

INLINE Path follow_path_with(Features features, const PathContext *context, int x, int y,
                             uint32_t sample) {
    Path path = path_begin(features, context, &context->settings->filter_x,
                           &context->settings->filter_y, pixel_pack(x, y), sample);
    SubsurfaceWalk walk = {0};
    uint32_t rays = 0;
    while (path_trace_segment(features, context, &path, &walk, &rays)) {
    }
    context->counts->rays += rays;
    return path;
}

/* The CPU's two variants. Each is out of line, so that it is compiled once. */

__attribute__((noinline, flatten)) static Path follow_usual_path(const PathContext *context, int x,
                                                                 int y, uint32_t sample) {
    return follow_path_with(context->scene->features & ~FEATURES_UNUSUAL, context, x, y, sample);
}

__attribute__((noinline, flatten)) static Path follow_any_path(const PathContext *context, int x,
                                                               int y, uint32_t sample) {
    return follow_path_with(context->scene->features, context, x, y, sample);
}

/* All but `path_finish`. */
static Path follow_path(const PathContext *context, int x, int y, uint32_t sample) {
    return context->scene->features & FEATURES_UNUSUAL ? follow_any_path(context, x, y, sample)
                                                       : follow_usual_path(context, x, y, sample);
}

void cpu_trace(const SceneView *scene, const TraceSettings *settings, const Film *film,
               TraceWork work, TraceCounts *counts) {
    const PathContext context = {scene, settings, film, counts, NULL};
    for (int y = work.area.y; y < work.area.y + work.area.height; y++) {
        for (int x = work.area.x; x < work.area.x + work.area.width; x++) {
            for (uint32_t i = 0; i < work.sample_count; i++) {
                const Path path = follow_path(&context, x, y, work.first_sample + i);
                path_finish(scene->features, &context, &path);
            }
        }
    }
}

void cpu_draw_background(const SceneView *scene, const TraceSettings *settings, const Film *film,
                         const BackgroundWork *work, int y, TraceCounts *counts) {
    const PathContext context = {scene, settings, film, counts, NULL};
    const PixelFilterAxis filter[] = {settings->filter_x, settings->filter_y};
    for (int x = film->area.x; x < film->area.x + film->area.width; x++) {
        background_add_pixel(&context, filter, work, x, y, 0, 1);
    }
}

LoneSample cpu_trace_lone_sample(const SceneView *scene, TraceSettings settings, int x, int y) {
    settings.max_component = FLT_MAX; /* Under a limit, direct light stays in the path too. */
    settings.transparent = false;
    FilmLight unused = {0};
    const Film film = {.light = &unused, .area = {x, y, 1, 1}};
    TraceCounts counts = {0};
    const Path path = follow_path(&(PathContext){scene, &settings, &film, &counts, NULL}, x, y, 0);
    return (LoneSample){path.radiance, path.depth};
}

void cpu_develop_first_surfaces(const SceneView *scene, const TraceSettings *settings,
                                const DevelopTarget *target, Rect area) {
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            develop_first_surface(scene, settings, target, x, y);
        }
    }
}
