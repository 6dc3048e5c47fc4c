/* A scene in a device's memory. Each part is copied once, and stays until the part is freed. */
#pragma once

#include "compile/world.h"
#include "device/device.h"

/* Gives the scene as the device's kernels read it. Its parts must go to no other device, and must
 * be freed before this one is closed. */
bool device_upload(Device *device, const PlacedWorld *placed, SceneView *scene, Error *error);
