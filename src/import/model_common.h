/* What the importers of glTF and of other models share. */
#pragma once

#include "base/warnings.h"
#include "scene/scene.h"

/* Marks the scene as a model, and gives it the settings that such files lack. */
void model_begin(Scene *scene);

/* Warns if there is nothing to see. */
bool model_finish(const char *path, const Scene *scene, Warnings *warnings, Error *error);

/* A camera in a right-handed world. False if `view` and `up` span no plane. */
bool model_camera_aim(Vec3 eye, Vec3 view, Vec3 up, Affine *to_world);
