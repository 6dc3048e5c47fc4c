#pragma once

#include "image/image.h"

/* Writes one channel of errors from 0 to 1. A PNG shows them from black through purple and orange
 * to pale yellow; an EXR or PFM holds the numbers themselves, as grey. */
bool heat_map_write(const char *path, const Image *errors, Error *error);
