/* A regression suite, read from JSON. docs/regression-testing.md describes the format. */
#pragma once

#include "base/json.h"
#include "client/job_options.h"
#include "image/gate.h"
#include "regress/bias.h"

enum {
    SUITE_MAX_CASES = 10000,
    CASE_MIN_RUNS = 4,
    CASE_MAX_RUNS = 256,
};

typedef enum CaseKind {
    CASE_EXACT,
    CASE_PERCEPTUAL,
    CASE_STATISTICAL,
} CaseKind;

typedef struct Case {
    const char *name;
    const char *scene, *reference; /* Joined to the suite's folder. */
    const char *choices;           /* The file of what was chosen for the reference. */
    CaseKind kind;
    JobOptions options;
    Gate gate;       /* Exact and perceptual cases. */
    BiasLimits bias; /* Statistical cases. */
    int runs;        /* Statistical cases. */
    int max_discarded;
    size_t owner; /* The first case that names this reference, and so the one that renders it. */
} Case;

/* The limits of a perceptual case, and of `tessera compare`, with offsets into a Gate. */
extern const OptionTable gate_options;

typedef struct Suite {
    const char *path;
    const char *name; /* Its own, or else its file's without ".json". */
    ARRAY(Case) cases;
    ARRAY(char *) strings; /* What the cases point to. */
} Suite;

/* `overrides` is NULL, or an object of render options that ranks above the suite's defaults and
 * below a case's own. `path` must outlive `suite`, which needs `suite_free` whatever the result. */
bool suite_read(const char *path, json_t *overrides, Suite *suite, Error *error);

/* The same, from memory. It opens no file, and is safe on any bytes. */
bool suite_parse(const char *path, const char *text, size_t size, json_t *overrides, Suite *suite,
                 Error *error);
void suite_free(Suite *suite);

const char *case_kind_name(CaseKind kind);
