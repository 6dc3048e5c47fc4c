/* A scene file, imported, staged and compiled under a render's options. It needs no device. */
#pragma once

#include "base/input_log.h"
#include "base/warnings.h"
#include "render/render_options.h"

typedef struct LoadedScene {
    const char *path;
    Scene scene; /* Its settings include the options' overrides. */
    Staging staging;
    Warnings warnings;
    InputLog *inputs; /* The environment is read through it too. */
    CompiledScene *compiled;
    Rect crop;
    double load_seconds, compile_seconds;
} LoadedScene;

/* `loaded` must stay where it is, and needs `loaded_scene_free` whatever the result. */
bool loaded_scene_read(LoadedScene *loaded, const char *path, const RenderOptions *options,
                       Error *error);
void loaded_scene_free(LoadedScene *loaded);
