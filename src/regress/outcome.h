/* Runs one case against its reference. */
#pragma once

#include "regress/suite.h"

typedef enum Verdict {
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_ERROR, /* The case could not be rendered or judged. */
    VERDICT_COUNT,
} Verdict;

typedef enum ReportView {
    VIEW_NEW,
    VIEW_REFERENCE,
    VIEW_DIFFERENCE,
    VIEW_COUNT,
} ReportView;

typedef struct Outcome {
    const Case *test;
    size_t number;     /* In the suite, from 1. It names the case's files, as its name cannot. */
    Error cause;       /* STATUS_OK for a pass. */
    char figures[160]; /* Empty if nothing was compared. */
    TesseraDeviceInfo device;
    double seconds;
    bool has_view[VIEW_COUNT];
    Size size;
    Rect region; /* The worst one; empty if there is none. */
} Outcome;

/* With a `report_folder`, saves the views there. Trouble of any kind ends up in the outcome. */
Outcome outcome_of_case(const Suite *suite, size_t index, const char *report_folder);

static inline Verdict outcome_verdict(const Outcome *outcome) {
    return outcome->cause.status == STATUS_OK          ? VERDICT_PASSED
           : outcome->cause.status == STATUS_DIFFERENT ? VERDICT_FAILED
                                                       : VERDICT_ERROR;
}
