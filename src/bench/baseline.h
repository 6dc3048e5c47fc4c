/* An earlier benchmark's JSON, to compare with. Configurations are matched by their flags. */
#pragma once

#include "base/json.h"
#include "bench/bench.h"

typedef struct Baseline {
    const char *path;
    json_t *root; /* The caller's to release, whatever the result. */
} Baseline;

bool baseline_read(const char *path, Baseline *baseline, Error *error);

/* A standard sweep may have cut its job down. These take the same cut, where `job` holds it. */
void baseline_take_spp(const Baseline *baseline, BenchJob *job);
void baseline_take_crop(const Baseline *baseline, BenchJob *job);

/* Before the run. Refuses a baseline of another job, or with no configuration in common. */
bool baseline_attach(const Baseline *baseline, Bench *bench, Error *error);

/* After the run. Fails with STATUS_DIFFERENT on a slowdown beyond the noise. */
bool baseline_check(const Baseline *baseline, const Bench *bench, Error *error);
