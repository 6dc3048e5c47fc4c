/* The pictures of a report. */
#pragma once

#include "image/display.h"
#include "regress/outcome.h"

/* Within the report's folder. It takes a case's number and a view's name. */
#define VIEW_FILE_FORMAT "images/%zu-%s.png"

const char *view_name(ReportView view);

/* For the caller to free. */
char *view_path(const char *folder, size_t number, ReportView view, Error *error);

/* `display` applies to floats. A difference is one channel of floats, saved as a heat map. */
bool view_save(const char *folder, size_t number, ReportView view, const StoredImage *image,
               Display display, Error *error);
