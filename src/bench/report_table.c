/* The report on the terminal. */
#include "bench/reports.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    LINE_WIDTH = 100,
    HEADING_ROWS = 2,
    COLUMN_COUNT = AXIS_COUNT + FIGURE_COUNT,
};

Label job_label(const BenchJob *job) {
    Label size = label_format("%dx%d", job->width, job->height);
    if (job->crop.width != job->width || job->crop.height != job->height) {
        size = label_format("%dx%d of %s", job->crop.width, job->crop.height, size.text);
    }
    if (job_has_many_frames(job)) {
        size = label_format("%zu frame%s of %s", job->frames_each, job->frames_each > 1 ? "s" : "",
                            size.text);
    }
    if (job->scenes > 1) {
        size = label_format("%zu scenes, the first with %s", job->scenes, size.text);
    }
    return label_format("%s at %u spp, denoising %s", size.text, job->spp,
                        job->denoise ? "on" : "off");
}

Label figure_heading(const Bench *bench, Figure figure) {
    const bool is_whole_job = figure == FIGURE_FRAME && job_has_many_frames(&bench->job);
    return label_format("%s", is_whole_job ? "job" : figure_formats[figure].heading);
}

bool bench_shows_axis(const Bench *bench, SweepAxis axis) {
    const bool is_central = axis == AXIS_TILE || axis == AXIS_STREAMS || axis == AXIS_THREADS;
    const Label usual = axis_value(axis, &(TesseraSchedule){0});
    for (size_t i = 0; i < bench->listed; i++) {
        if (!label_equal(axis_value(axis, &bench->configurations[i].asked), usual)) {
            return true;
        }
    }
    return is_central && axis_acts_on(axis, bench->device->kind);
}

bool bench_shows_figure(const Bench *bench, Figure figure) {
    for (size_t i = 0; i < bench->listed; i++) {
        if (isfinite(figure_value(bench, &bench->configurations[i], figure))) {
            return true;
        }
    }
    return false;
}

Label figure_label(const Bench *bench, const Configuration *configuration, Figure figure) {
    const FigureFormat *format = &figure_formats[figure];
    const double value = figure_value(bench, configuration, figure);
    return isfinite(value) ? label_format("%.*f", format->decimals, value * format->scale)
                           : (Label){"-"};
}

static Label cell(const Bench *bench, size_t row, int column) {
    const Figure figure = column - AXIS_COUNT;
    if (row >= HEADING_ROWS) {
        const Configuration *configuration = &bench->configurations[row - HEADING_ROWS];
        return column < AXIS_COUNT ? configuration_value(bench, configuration, column)
                                   : figure_label(bench, configuration, figure);
    }
    if (column >= AXIS_COUNT) {
        return row == 0 ? figure_heading(bench, figure)
                        : label_format("%s", figure_formats[figure].unit);
    }
    if (column == AXIS_PRIORITY) {
        return row == 0 ? (Label){"filter"} : (Label){"priority"};
    }
    return label_format("%s", row == 0 ? "" : axis_name(column));
}

/* 0 for a column that is left out. */
static int column_width(const Bench *bench, int column) {
    const bool is_shown = column < AXIS_COUNT ? bench_shows_axis(bench, column)
                                              : bench_shows_figure(bench, column - AXIS_COUNT);
    size_t width = 0;
    for (size_t row = 0; is_shown && row < HEADING_ROWS + bench->listed; row++) {
        const size_t length = strlen(cell(bench, row, column).text);
        width = MAX(width, length);
    }
    return (int)width;
}

static void print_verdict(FILE *stream, const Bench *bench, const Configuration *configuration) {
    (void)fprintf(stream, " %s", configuration_verdict(bench, configuration));
    if (!configuration_was_timed(configuration)) {
        (void)fprintf(stream, ": %s", configuration->refusal.message);
    } else if (configuration->baseline.runs > 0 &&
               timing_has_regressed(&configuration->timing, &configuration->baseline)) {
        (void)fputs(", regressed", stream);
    }
}

static void print_wrapped(FILE *stream, const char *text) {
    while (*text) {
        const size_t length = strcspn(text, "\n");
        const char *space = length > LINE_WIDTH ? memrchr(text, ' ', LINE_WIDTH + 1) : NULL;
        const char *end = space ? space : text + length;
        (void)fprintf(stream, "%.*s\n%s", (int)(end - text), text, space ? "  " : "");
        text = end + 1;
    }
}

void bench_print_table(FILE *stream, const Bench *bench) {
    int widths[COLUMN_COUNT];
    for (int column = 0; column < COLUMN_COUNT; column++) {
        widths[column] = column_width(bench, column);
    }
    (void)fprintf(stream, "%s on %s: %s\n\n", bench->job.path, bench->device->name,
                  job_label(&bench->job).text);
    for (size_t row = 0; row < HEADING_ROWS + bench->listed; row++) {
        for (int column = 0; column < COLUMN_COUNT; column++) {
            if (widths[column] > 0) {
                (void)fprintf(stream, " %*s", widths[column], cell(bench, row, column).text);
            }
        }
        if (row >= HEADING_ROWS) {
            print_verdict(stream, bench, &bench->configurations[row - HEADING_ROWS]);
        }
        (void)fputc('\n', stream);
    }
    (void)fputc('\n', stream);
    print_wrapped(stream, bench->diagnosis);
}
