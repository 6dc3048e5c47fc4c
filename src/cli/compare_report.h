/* A comparison's figures, for people and for scripts. */
#pragma once

#include "base/json.h"

/* A line for each figure, or nothing if the sizes differ. */
void compare_report_print(const TesseraComparisonInfo *info, FILE *stream);

/* The verdict, the paths and the figures. `info` is NULL for a pair that could not be compared, and
 * `cause` is NULL for a pass. */
json_t *compare_report_json(const TesseraCompareDesc *desc, const TesseraComparisonInfo *info,
                            const char *cause);
