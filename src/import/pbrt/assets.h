/* The mesh and image files of a scene. Each is loaded once, on all cores, after parsing. */
#pragma once

#include "import/pbrt/reader.h"

/* Enters the file that the parameter `name` gives in `paths`, after checking that it exists. NULL
 * after an error, of which a missing parameter is one. */
Name *asset_name(Names *paths, Statement *statement, const char *name);

/* The index in the scene that the image will have, or NO_INDEX if `path` is NULL or on failure. */
uint32_t image_request(PbrtReader *reader, Name *path, bool linear);

/* Fills one of the scene's meshes from a PLY file. Its quads are patches, or else two triangles. */
bool mesh_file_load(PbrtReader *reader, const char *path, uint32_t mesh, bool with_patches,
                    Error *error);

/* Of several bad files, the same one is reported in every run. */
void assets_load(PbrtReader *reader);
