/* A `plymesh` with a `displacement`. Each gets a mesh of its own, once the textures are loaded. */
#pragma once

#include "import/pbrt/reader.h"

/* Call it after `textures_fold`, so that textures which only displace come last. */
void displaced_meshes_fold(PbrtReader *reader);

/* Makes the meshes, and drops those textures. */
void displaced_meshes_make(PbrtReader *reader);
