/* Lens files: four numbers for each surface, with any layout, and comments from `#` on. */
#pragma once

#include "base/input_log.h"
#include "scene/lens.h"

/* Sets the design's rows and its stop. The error gives the file and the line. */
bool lens_file_read(InputLog *inputs, const char *path, LensDesign *design, Error *error);
