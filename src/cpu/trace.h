/* Traces paths on the calling thread. */
#pragma once

#include "kernel/film/develop.h"
#include "kernel/scene_view.h"
#include "kernel/trace_work.h"

/* Adds the work's samples to `film`, and to `counts`. Threads may share a film but no pixel. */
void cpu_trace(const SceneView *scene, const TraceSettings *settings, const Film *film,
               TraceWork work, TraceCounts *counts);

/* Likewise, for row `y` of the film. */
void cpu_draw_background(const SceneView *scene, const TraceSettings *settings, const Film *film,
                         const BackgroundWork *work, int y, TraceCounts *counts);

typedef struct LoneSample {
    Rgb radiance; /* Before the film's exposure, and with no cap. */
    uint32_t scatterings;
} LoneSample;

/* A pixel's first sample, in floating point and over an opaque background. */
LoneSample cpu_trace_lone_sample(const SceneView *scene, TraceSettings settings, int x, int y);

void cpu_develop_first_surfaces(const SceneView *scene, const TraceSettings *settings,
                                const DevelopTarget *target, Rect area);
