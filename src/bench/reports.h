/* A finished benchmark, for people and for programs. docs/streams.md describes the keys. Those that
 * take a stream leave its write errors to the caller. */
#pragma once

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
Label bench_job_label(const Bench *bench);

/* People are shown only the columns that say something. */
bool bench_shows_axis(const Bench *bench, Axis axis);
bool bench_shows_figure(const Bench *bench, Figure figure);

/* In its unit; "-" where it does not apply. */
Label figure_label(const Bench *bench, const Configuration *configuration, Figure figure);
