/* A round of learning, on the calling thread's workers. */
#pragma once

#include "kernel/guiding/lesson.h"
#include "kernel/scene_view.h"
#include "kernel/settings.h"

void cpu_run_lesson(const SceneView *scene, const TraceSettings *settings, const LessonPlan *plan);
