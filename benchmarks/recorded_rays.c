#include "recorded_rays.h"

#include "kernel/path/path_trace.h"

static bool record_path(const PathContext *context, Path path, RecordedRays *rays, Error *error) {
    const SceneView *scene = context->scene;
    SubsurfaceWalk walk = {0};
    for (PathRays next = {.onward = true}; next.onward;) {
        if (!array_push(&rays->closest, path.ray, error)) {
            return false;
        }
        const Hit hit =
            scene_intersect(scene->features, scene, &path.ray, path_ray_kind(&path), 0.0f);
        if (hit.primitive == NO_INDEX) {
            break;
        }
        Shadow shadow;
        next = path_advance(scene->features, context, &path, hit, &walk, &shadow);
        if (next.shadow && !array_push(&rays->shadow, shadow.ray, error)) {
            return false;
        }
    }
    return true;
}

bool rays_record(const SceneView *scene, const TraceSettings *settings, int width, int height,
                 RecordedRays *rays, Error *error) {
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            FilmLight light = {0};
            FilmGuides guides = {0};
            const Film pixel = {.light = &light, .guides = &guides, .area = {x, y, 1, 1}};
            const PathContext context = {scene, settings, &pixel, &(TraceCounts){0}, NULL};
            if (!record_path(&context,
                             path_begin(scene->features, &context, &context.settings->filter_x,
                                        &context.settings->filter_y, pixel_pack(x, y), 0),
                             rays, error)) {
                return false;
            }
        }
    }
    return true;
}
