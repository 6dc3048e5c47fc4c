/* What is reported for each configuration. Every kind of report takes its columns from here. */
#pragma once

#include "bench/bench.h"

typedef enum Figure {
    FIGURE_TILES,
    FIGURE_FRAME,
    FIGURE_SPREAD,
    FIGURE_BASELINE,
    FIGURE_SAMPLE_RATE,
    FIGURE_RAY_RATE,
    FIGURE_TRACE,
    FIGURE_FILTER,
    FIGURE_HIDDEN,
    FIGURE_COPY,
    FIGURE_MEMORY,
    FIGURE_OCCUPANCY,
    FIGURE_BLOCKS,
    FIGURE_BLOCKS_FIT,
    FIGURE_IN_FLIGHT,
    FRAME_FIGURE_COUNT,
    /* Only for many frames. */
    FIGURE_FRAME_RATE = FRAME_FIGURE_COUNT,
    FIGURE_BUSY,
    FIGURE_LOAD, /* These four are in the order of HostStage. */
    FIGURE_COMPILE,
    FIGURE_PREPARE,
    FIGURE_WRITE,
    FIGURE_COUNT,
} Figure;

/* JSON and CSV hold plain units under `key`. People see them times `scale`, as `unit`. */
typedef struct FigureFormat {
    const char *key, *heading, *unit, *meaning;
    double scale;
    int decimals;
} FigureFormat;

extern const FigureFormat figure_formats[FIGURE_COUNT];

/* How many of the figures the job has. */
Figure bench_figure_count(const Bench *bench);

/* NaN where it does not apply. */
double figure_value(const Bench *bench, const Configuration *configuration, Figure figure);

/* "best", "tie", "slower", "mismatch" or "skipped". */
const char *configuration_verdict(const Bench *bench, const Configuration *configuration);
