/* The kernel that traces a round of learning. Its threads follow one path at a time, since a path's
 * vertices are wanted together at its end, and a pool has no room for them. */
#pragma once

#include "kernel/guiding/lesson.h"
#include "trace_variants.cuh"

enum {
    LESSON_BLOCK = 512 /* One to a multiprocessor. */
};

typedef struct LessonLaunch {
    SceneView scene;
    TraceSettings settings;
    Lesson lesson;
} LessonLaunch;

typedef void (*LessonFunction)(LessonLaunch);

/* CMakeLists.txt compiles lesson_variant.cu for VARIANT_GUIDED and VARIANT_ALL. */
template <TraceVariantIndex variant> LessonFunction lesson_variant_function(void);
