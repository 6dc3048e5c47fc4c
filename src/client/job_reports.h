/* A job's record as JSON. The keys are in docs/commands.md. NULL means that memory ran out. */
#pragma once

#include "base/json.h"
#include "client/job_record.h"

/* What the record does not know. */
typedef struct JobHeading {
    const char *scene;
    const JobOptions *options;
    int ranks;
    double start; /* A reading of the clock. */
} JobHeading;

json_t *stats_json(const JobHeading *heading, const JobTotals *totals);
json_t *schedule_json(const TesseraSchedule *schedule, int tiles);

/* A Chrome trace, with a row for each stream and thread. No thread may be adding to `record`. */
json_t *timeline_json(const JobHeading *heading, const JobRecord *record);

/* Writes those of the two that the options ask for. */
bool job_reports_write(const JobHeading *heading, JobRecord *record, Error *error);
