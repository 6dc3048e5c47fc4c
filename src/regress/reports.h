/* The files that describe a run of a suite. Each is written whole or not at all. */
#pragma once

#include "regress/outcome.h"

typedef struct Results {
    const Suite *suite;
    ARRAY(Outcome) outcomes; /* In the suite's order. */
    size_t counts[VERDICT_COUNT];
    double seconds;
} Results;

/* A page that needs only the views beside it: no script and no network. */
bool report_write_html(const char *path, const Results *results, Error *error);
bool report_write_junit(const char *path, const Results *results, Error *error);
