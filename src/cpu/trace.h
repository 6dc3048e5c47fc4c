/* Traces paths on the calling thread. */
#pragma once

#include "kernel/film/film_types.h"
#include "kernel/scene_view.h"
#include "kernel/trace_work.h"

/* Adds the work's samples to `film`, and to `counts`. Threads may share a film but no pixel. */
void cpu_trace(const SceneView *scene, const TraceSettings *settings, const Film *film,
               TraceWork work, TraceCounts *counts);
