/* Compiled scenes to trace and sample. */
#pragma once

#include "draws.h"

#include "compile/compiled_scene.h"
#include "kernel/ray.h"

typedef struct World {
    Scene scene;
    CompiledScene *compiled;
    const SceneView *view;
} World;

/* Takes the scene over. */
World world_compile(Scene scene);

/* Imports what would follow WorldBegin in a pbrt file. */
Scene scene_printed(const char *format, ...) PRINTF_LIKE(1);

void world_free(World *world);

/* The mean of many paths that start in a thin beam round `ray`. None may be discarded. */
Rgb world_radiance(const World *world, Ray ray, uint32_t samples);
