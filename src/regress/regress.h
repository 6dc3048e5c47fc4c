/* Runs a suite, or makes its references. */
#pragma once

#include "regress/suite.h"

/* Zeroed, it runs every case. */
typedef struct RegressOptions {
    const char *filter; /* Part of a name. */
    const char *name;   /* A whole one. */
    const char *report_folder, *junit;
    bool update, quiet;
} RegressOptions;

/* Prints a line for each case as it ends, and the causes of failures on stderr. Every selected case
 * is run; the status is the gravest of theirs. */
bool regress_run(const Suite *suite, const RegressOptions *options, Error *error);
