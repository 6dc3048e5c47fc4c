/* A finished benchmark, for people and for programs. docs/bench.md describes the keys. Those that
 * take a stream leave its write errors to the caller. */
#pragma once

#include <stdio.h>

#include "base/json.h"
#include "bench/figures.h"

enum {
    BENCH_FORMAT = 1
};

/* NULL means that memory ran out. The job is what two benchmarks must share to be compared. */
json_t *bench_json(const Bench *bench);
json_t *bench_job_json(const Bench *bench);

void bench_print_table(FILE *stream, const Bench *bench);
void bench_print_csv(FILE *stream, const Bench *bench);
void bench_print_html(FILE *stream, const Bench *bench);

/* What the terminal and the page share. */

/* Such as "1280x720 at 16 spp, denoising on". */
Label job_label(const BenchJob *job);

/* People are shown only the columns that say something. */
bool bench_shows_axis(const Bench *bench, SweepAxis axis);
bool bench_shows_figure(const Bench *bench, Figure figure);

Label figure_heading(const Bench *bench, Figure figure);

/* In its unit; "-" where it does not apply. */
Label figure_label(const Bench *bench, const Configuration *configuration, Figure figure);

/* The pictures of the page. Each is an SVG element that also stands alone as a file. */

/* Tile sizes against streams, or threads on the CPU. A cell has its best configuration's time. */
void chart_heat_map(FILE *stream, const Bench *bench);

/* A row for each stream or thread, and with many frames for each of the host's threads. */
void chart_timeline(FILE *stream, const Bench *bench, const Configuration *configuration);
