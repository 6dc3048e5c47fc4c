/* The Camera directive. */
#pragma once

#include "import/pbrt/reader.h"

DirectiveAction read_camera;

/* What pbrt uses for a scene with no Camera. */
void camera_add_default(Reader *reader, Statement *statement);
