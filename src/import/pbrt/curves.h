/* Shape "curve". Files give a statement to each strand, so neighbours become one shape. */
#pragma once

#include "import/pbrt/reader.h"

/* Adds the strand's segments to the scene. True if they begin `shape`, whose alpha is set; false if
 * they have joined the last shape, or are left out. */
bool read_curve(PbrtReader *reader, Statement *statement, Shape *shape);
