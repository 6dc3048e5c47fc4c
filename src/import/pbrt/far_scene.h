/* Scenes that lie far from the origin.
 *
 * A scene is first read as it is. If it turns out to be far, it is read again with `Scene.origin`
 * set. Transforms are then kept in double precision to the end, and each mesh is stored relative to
 * a pivot of its own, since a file may hold the distance in either. */
#pragma once

#include "import/pbrt/reader.h"

/* Whether the camera, and most of what lies round it, is far. If so, sets `origin`. */
bool far_scene_detect(const Scene *scene, double origin[3]);

/* Rounds the transforms of shapes and instances, once the meshes are loaded. */
void far_scene_place(PbrtReader *reader);
