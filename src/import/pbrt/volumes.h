/* The media that vary from place to place. Each reader gets a medium with its `g`, and a volume
 * that is all zeros. It returns false if the medium is empty, or after an error. */
#pragma once

#include "import/pbrt/reader.h"

typedef bool VolumeReader(PbrtReader *reader, Statement *statement, Medium *medium, Volume *volume);

VolumeReader read_uniform_grid, read_rgb_grid, read_cloud, read_nanovdb;
