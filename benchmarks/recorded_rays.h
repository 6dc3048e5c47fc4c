/* The rays of real paths, in the order that a render traces them. */
#pragma once

#include "base/memory.h"
#include "kernel/ray.h"
#include "kernel/scene_view.h"
#include "kernel/settings.h"

typedef ARRAY(Ray) RayList;

typedef struct RecordedRays {
    RayList closest, shadow;
} RecordedRays;

/* One path for each pixel of the frame. The caller frees the lists whatever the result. */
bool rays_record(const SceneView *scene, const TraceSettings *settings, int width, int height,
                 RecordedRays *rays, Error *error);
