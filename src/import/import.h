/* Files in, Scene out. Each importer adds to a scene from `scene_empty`, which its caller frees
 * whether or not it succeeds. */
#pragma once

#include "base/warnings.h"
#include "scene/scene.h"

/* Chooses the importer by the file's suffix. */
bool import_scene(const char *path, Scene *scene, Warnings *warnings, Error *error);

bool import_pbrt(const char *path, Scene *scene, Warnings *warnings, Error *error);
bool import_gltf(const char *path, Scene *scene, Warnings *warnings, Error *error);

/* OBJ, FBX, STL, PLY and Collada. */
bool import_model(const char *path, Scene *scene, Warnings *warnings, Error *error);
