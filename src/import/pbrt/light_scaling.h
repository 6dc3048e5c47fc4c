/* The parts of `power` and `illuminance` that depend on a mesh or an image. */
#pragma once

#include "import/pbrt/reader.h"

/* Call once those are loaded. */
void lights_scale(Reader *reader);
