/* The triangles of a compiled scene, in Embree 3 or 4. */
#pragma once

#if EMBREE_MAJOR == 3
#include <embree3/rtcore.h>
#else
#include <embree4/rtcore.h>
#endif

#include "base/error.h"
#include "compile/world.h"
#include "kernel/ray.h"

/* With Embree's best tree, and its watertight tests if `robust`. NULL on failure. Release the scene
 * before its device. */
RTCScene embree_scene_make(RTCDevice device, const PlacedWorld *placed, bool robust, Error *error);

/* Whether the ray hits anything. A shadow ray stops at any hit, and others find the closest. */
bool embree_scene_trace(RTCScene scene, const Ray *ray, RayKind kind);
