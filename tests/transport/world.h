/* Compiled scenes to trace and sample. */
#pragma once

#include "draws.h"

#include "compile/world.h"
#include "kernel/ray.h"

typedef struct Specimen {
    Scene scene;
    PlacedWorld *placed;
    const SceneView *view;
} Specimen;

/* Takes the scene over. */
Specimen specimen_compile(Scene scene);

/* Imports what would follow WorldBegin in a pbrt file. */
Scene scene_printed(const char *format, ...) PRINTF_LIKE(1);

void specimen_free(Specimen *world);

/* The mean of many paths that start in a thin beam round `ray`. None may be discarded. */
Rgb specimen_radiance(const Specimen *world, Ray ray, uint32_t samples);
