#include "cpu/trace.h"

#include "kernel/path/path_trace.h"

FLATTENED void trace_area(Features features, const PathContext *context, TraceWork work) {
    for (int y = work.area.y; y < work.area.y + work.area.height; y++) {
        for (int x = work.area.x; x < work.area.x + work.area.width; x++) {
            for (uint32_t i = 0; i < work.sample_count; i++) {
                Path path = path_begin(context, pixel_pack(x, y), work.first_sample + i);
                uint32_t rays = 0;
                while (path_trace_segment(features, context, &path, &rays)) {
                }
                path_finish(context, &path);
                context->counts->rays += rays;
            }
        }
    }
}

void cpu_trace(const SceneView *scene, const TraceSettings *settings, const Film *film,
               TraceWork work, TraceCounts *counts) {
    const PathContext context = {scene, settings, film, counts};
    trace_area(scene->features, &context, work);
}
