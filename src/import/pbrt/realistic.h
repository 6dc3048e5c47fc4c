/* pbrt's realistic camera. Its lens is made at the end, when the film and the images are known. */
#pragma once

#include "import/pbrt/reader.h"

/* False, with a warning or an error, if the camera gets no lens. */
bool realistic_read(PbrtReader *reader, Statement *statement);

/* Forgets the lens of an earlier Camera. */
void realistic_drop(PbrtReader *reader);

/* Gives the scene its lens, and folds the lens's transmission into the exposure. A pinhole that
 * takes the camera's place is then as bright. */
void realistic_finish(PbrtReader *reader);
