/* Names for the numbers of the object and material layers. */
#pragma once

#include "import/pbrt/reader.h"

/* A label such as "sphere, room.pbrt:41". In a scene of very many shapes and instances, the later
 * ones share `label_shared`. Both return 0 after an error. */
uint32_t label_own(PbrtReader *reader, Place place, const char *name);
uint32_t label_shared(PbrtReader *reader, Place place, const char *name);

/* Names a material that has no name of its own in the same way. */
void material_name_by_place(PbrtReader *reader, Place place, const char *kind, uint32_t material);
