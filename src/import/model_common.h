/* What the importers of glTF and of other models share. */
#pragma once

#include "scene/model_geometry.h"

#define MODEL_NO_LINES "points and lines have no surface, and are left out"
#define MODEL_NO_ANIMATION "animations are ignored; the model is drawn in its default pose"

enum {
    MODEL_SPP = 64,
    MODEL_MAX_DEPTH = 12,
};

/* Marks the scene as a model, and gives it the settings that such files lack. */
static inline void model_begin(Scene *scene) {
    scene->is_model = true;
    scene->settings.spp = MODEL_SPP;
    scene->settings.max_depth = MODEL_MAX_DEPTH;
}
