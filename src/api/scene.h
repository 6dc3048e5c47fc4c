#pragma once

#include <stdatomic.h>

#include "api/scene_arrays.h"
#include "base/counted.h"
#include "base/input_log.h"
#include "base/warnings.h"
#include "scene/scene.h"

struct TesseraScene {
    Counted counted;
    TesseraContext *context;
    Scene scene;
    atomic_bool is_sealed; /* A world or a sequence was made from it, so it may not change. */
    Additions additions;
    Warnings warnings;
    TesseraSceneInfo info;

    InputLog *inputs; /* NULL for a scene from arrays. */
    bool has_digest;
    bool resumes_format_1;   /* It is staged as that format's release did. */
    uint64_t variant_digest; /* 0 if none was chosen. */
    ARRAY(void *) lent;      /* The memory that `info` points into. */

    /* A shared scene borrows all from its source, whose contents outlast its handle until then. */
    TesseraScene *source;
    Counted contents;
};

TesseraScene *scene_retain(TesseraScene *scene);

/* Brings the counts of `info` up to date. */
void scene_recount(TesseraScene *scene);

/* Sends each to the context's log. */
void warnings_log(const Warnings *warnings, TesseraContext *context);
