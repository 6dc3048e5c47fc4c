#pragma once

#include "base/input_log.h"
#include "compile/world.h"

struct TesseraEnvironment {
    TesseraContext *context;
    ScenePart *part; /* Views share it, and so outlive this handle. */
    SourceKind kind;
    InputLog *inputs;       /* NULL for a map from pixels, */
    uint64_t pixels_digest; /* which has this instead. */
};

/* The studio as `studio_paint` makes it. The context keeps the latest, so that the scenes of a
 * batch share one copy. The caller releases it. */
ScenePart *environment_of_studio(TesseraContext *context, float view_height, float strength,
                                 Error *error);
