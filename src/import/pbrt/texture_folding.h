/* Turns texture drafts into the scene's textures. Constants and constant factors move into the
 * Input that uses them, and what nothing uses is dropped, so simple scenes get the simple kernel.
 */
#pragma once

#include "import/pbrt/reader.h"

/* Also requests the images that are used. */
void textures_fold(PbrtReader *reader);

/* The same for one draft, by its index. */
Input texture_folded(PbrtReader *reader, uint32_t draft);

/* Settles encodings and channels, which depend on what the files turned out to hold. */
void textures_adapt_to_files(PbrtReader *reader);
