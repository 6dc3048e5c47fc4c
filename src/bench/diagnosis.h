/* Says in plain words what a benchmark's figures show. */
#pragma once

#include "bench/bench.h"

/* Fills in `bench->diagnosis`, after `bench_rank`. */
bool bench_diagnose(Bench *bench, Error *error);
