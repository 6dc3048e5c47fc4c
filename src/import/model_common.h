/* What the importers of glTF and of other models share. */
#pragma once

#include "scene/model_geometry.h"

#define MODEL_NO_LINES "points and lines have no surface, and are left out"
#define MODEL_NO_ANIMATION "animations are ignored; the model is drawn in its default pose"

/* Marks the scene as a model, and gives it the settings that such files lack. */
void model_begin(Scene *scene);
