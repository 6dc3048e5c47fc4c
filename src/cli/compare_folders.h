/* Compares each image under one folder with the file of the same name under another. */
#pragma once

#include "base/error.h"

/* The paths in `folders` name folders, that of the heat maps too. `json` may be NULL. Prints each
 * failure on stderr as it comes. Every pair is tried, and the status is the gravest of theirs. */
bool compare_folders(TesseraContext *context, const TesseraCompareDesc *folders, const char *json,
                     bool quiet, Error *error);

/* `tessera_compare`, with an error that names flags. */
TesseraComparison *compare_pair(TesseraContext *context, const TesseraCompareDesc *desc,
                                Error *error);
