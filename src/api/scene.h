#pragma once

#include <stdatomic.h>

#include "base/counted.h"
#include "base/warnings.h"
#include "scene/scene.h"

struct TesseraScene {
    Counted counted;
    TesseraContext *context;
    Scene scene;
    atomic_bool is_sealed; /* A world or a sequence was made from it, so it may not change. */
    Warnings warnings;
    TesseraSceneInfo info;
};

TesseraScene *scene_retain(TesseraScene *scene);

/* Brings the counts of `info` up to date. */
void scene_recount(TesseraScene *scene);
