/* The files of a scene's `measured` materials. Each is loaded once. */
#pragma once

#include "import/pbrt/reader.h"

/* The index in the scene of the file that "filename" names. NO_INDEX, with a warning that gives the
 * cause, if it cannot be used. */
uint32_t measurement_read(PbrtReader *reader, Statement *statement);
