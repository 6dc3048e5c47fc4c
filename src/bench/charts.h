/* The pictures of the HTML report. Each is an SVG element that also stands alone as a file. */
#pragma once

#include <stdio.h>

#include "bench/bench.h"

/* Tile sizes against streams, or threads on the CPU. A cell has its best configuration's time. */
void chart_heat_map(FILE *stream, const Bench *bench);

/* A row for each stream or thread. */
void chart_timeline(FILE *stream, const Bench *bench, const Configuration *configuration);
