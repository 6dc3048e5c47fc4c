/* A fixed, sparse look at the full frame, traced on the CPU whatever the device. Its figures
 * depend on the scene and camera alone: never on crop, tiles, spp, seed or device. */
#pragma once

#include "render/loaded_scene.h"

typedef struct Prepass {
    float depth_scale;    /* The median distance to the first hit. */
    float white;          /* A typical bright value, of light that has scattered. */
    float exposure_stops; /* What `--exposure auto` takes. */
} Prepass;

bool prepass_run(const LoadedScene *loaded, Prepass *prepass, Error *error);
