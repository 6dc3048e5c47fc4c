/* index.html: a page of a batch's pictures, failures first. It holds the scenes as data, and shows
 * a page of them at a time, so it opens at once however many there are. */
#pragma once

#include "base/json.h"

/* The values of the object `lines` are the report's lines, as text. */
bool contact_sheet_write(const char *path, json_t *lines, Error *error);
