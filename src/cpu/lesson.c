#include "cpu/lesson.h"

#include "base/parallel.h"
#include "kernel/guiding/lesson_build.h"
#include "kernel/guiding/lesson_trace.h"

enum {
    PAIRS_PER_TASK = 256,
    ITEMS_PER_TASK = 1 << 14,
};

typedef struct CpuLesson {
    const SceneView *scene;
    const TraceSettings *settings;
    const Lesson *lesson;
    LessonStep step;
} CpuLesson;

static void trace_pairs(void *context, size_t first, size_t end) {
    const CpuLesson *run = context;
    const TraceSettings *settings = run->settings;
    LessonWalker walker = lesson_walker_make((uint32_t)first, 1);
    LessonVertex vertices[LESSON_VERTICES];
    while (walker.number < 2 * end) {
        lesson_walker_advance(run->scene->features | FEATURE_GUIDING, run->scene, settings,
                              &settings->filter_x, &settings->filter_y, run->lesson, &walker,
                              vertices);
    }
    for (int i = 0; i < TOTAL_COUNT; i++) {
        shared_add(&run->lesson->tally->totals[i], walker.totals[i]);
    }
}

static void step_items(void *context, size_t first, size_t end) {
    const CpuLesson *run = context;
    for (size_t item = first; item < end; item++) {
        lesson_step(run->lesson, run->step, (uint32_t)item);
    }
}

void cpu_run_lesson(const SceneView *scene, const TraceSettings *settings, const LessonPlan *plan) {
    for (int i = 0; i < plan->step_count; i++) {
        CpuLesson run = {scene, settings, &plan->lesson, plan->steps[i]};
        const bool traces = run.step.kind == STEP_TRACE_PAIRS;
        parallel_ranges(run.step.count, traces ? PAIRS_PER_TASK : ITEMS_PER_TASK,
                        traces ? trace_pairs : step_items, &run);
    }
}
