/* The pictures of the page: a heat map of times, and the timeline of a run. */
#include <math.h>
#include <sys/param.h>

#include "bench/reports.h"

enum {
    LABEL_WIDTH = 84,
    TEXT_DROP = 4, /* From the middle of a line of text to its baseline. */
    GAP = 2,
    MARGIN = 8,

    CELL_WIDTH = 116,
    CELL_HEIGHT = 34,
    MOST_HEADINGS = 64,

    PLOT_WIDTH = 860,
    ROW_HEIGHT = 20,
    LEGEND_STEP = 90,
    SWATCH = 12,
    FEWEST_TICKS = 4,
    BAR_KINDS = TESSERA_STAGE_COUNT + HOST_STAGE_COUNT, /* The device's stages come first. */
};

/* Okabe and Ito's palette, which survives colour blindness. */
static const char *const BAR_COLOURS[BAR_KINDS] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                   "#56b4e9", "#d55e00", "#000000", "#f0e442"};

static void begin_svg(FILE *stream, int width, int height, const char *description) {
    (void)fprintf(stream,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" viewBox=\"0 0 %d %d\" "
                  "role=\"img\" aria-label=\"%s\" font-family=\"system-ui, sans-serif\" "
                  "font-size=\"12\" fill=\"#1b1f24\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" rx=\"4\" fill=\"#fff\"/>\n",
                  width, width, height, description);
}

static void draw_text(FILE *stream, double x, int middle, const char *anchor, const char *text) {
    (void)fprintf(stream, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x,
                  middle + TEXT_DROP, anchor, text);
}

/* The distinct values of one axis, in rising order, each as a configuration that has it. */
typedef struct Headings {
    SweepAxis axis;
    int count;
    const Configuration *examples[MOST_HEADINGS];
} Headings;

static bool same_value(const Bench *bench, SweepAxis axis, const Configuration *a,
                       const Configuration *b) {
    return label_equal(configuration_value(bench, a, axis), configuration_value(bench, b, axis));
}

static long magnitude(const Configuration *configuration, SweepAxis axis) {
    const TesseraSchedule *used = &configuration->run.schedule;
    if (axis == AXIS_TILE) {
        return (long)used->tile_width * used->tile_height;
    }
    return axis == AXIS_STREAMS ? used->streams : used->threads;
}

static Headings find_headings(const Bench *bench, SweepAxis axis) {
    Headings headings = {.axis = axis};
    for (size_t i = 0; i < bench->listed && headings.count < MOST_HEADINGS; i++) {
        const Configuration *next = &bench->configurations[i];
        bool is_new = configuration_was_timed(next);
        for (int known = 0; is_new && known < headings.count; known++) {
            is_new = !same_value(bench, axis, next, headings.examples[known]);
        }
        if (is_new) {
            int place = headings.count++;
            for (;
                 place > 0 && magnitude(headings.examples[place - 1], axis) > magnitude(next, axis);
                 place--) {
                headings.examples[place] = headings.examples[place - 1];
            }
            headings.examples[place] = next;
        }
    }
    return headings;
}

static const Configuration *best_in_cell(const Bench *bench, const Configuration *row,
                                         SweepAxis column_axis, const Configuration *column) {
    const Configuration *best = NULL;
    for (size_t i = 0; i < bench->listed; i++) {
        const Configuration *next = &bench->configurations[i];
        if (configuration_was_timed(next) && same_value(bench, AXIS_TILE, next, row) &&
            same_value(bench, column_axis, next, column)) {
            best = configuration_faster(best, next);
        }
    }
    return best;
}

/* The scale is fixed, so that small differences never look large. */
static void draw_cell(FILE *stream, const Bench *bench, const Configuration *cell, int x, int y) {
    static const double darkest_ratio = 3;
    static const double palest = 97;
    static const double darkest = 58;
    const double ratio = configuration_seconds(cell) / configuration_seconds(bench->best);
    const double heat = sqrt(fmin(log(ratio) / log(darkest_ratio), 1));
    const bool ties = !configuration_is_slower(cell, bench->best);
    (void)fprintf(stream,
                  "<g><title>%s</title><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" "
                  "fill=\"hsl(20,90%%,%.0f%%)\" stroke=\"%s\"/>\n",
                  configuration_name(cell).text, x + GAP, y + GAP, CELL_WIDTH - 2 * GAP,
                  CELL_HEIGHT - 2 * GAP, palest + heat * (darkest - palest),
                  ties ? "#1b1f24" : "none");
    draw_text(stream, x + CELL_WIDTH / 2.0, y + CELL_HEIGHT / 2, "middle",
              label_seconds(configuration_seconds(cell)).text);
    (void)fputs("</g>\n", stream);
}

void chart_heat_map(FILE *stream, const Bench *bench) {
    const Headings rows = find_headings(bench, AXIS_TILE);
    const Headings columns = find_headings(
        bench, bench->device->kind == TESSERA_DEVICE_CPU ? AXIS_THREADS : AXIS_STREAMS);
    begin_svg(stream, CELL_WIDTH * (columns.count + 1) + MARGIN,
              CELL_HEIGHT * (rows.count + 1) + MARGIN, "Frame time by configuration");
    for (int column = 0; column < columns.count; column++) {
        const Label value = configuration_value(bench, columns.examples[column], columns.axis);
        draw_text(stream, CELL_WIDTH * (column + 1.5), CELL_HEIGHT / 2, "middle",
                  label_format("%s %s", axis_name(columns.axis), value.text).text);
    }
    for (int row = 0; row < rows.count; row++) {
        const int y = CELL_HEIGHT * (row + 1);
        const Label value = configuration_value(bench, rows.examples[row], AXIS_TILE);
        draw_text(stream, CELL_WIDTH - MARGIN, y + CELL_HEIGHT / 2, "end",
                  label_format("tile %s", value.text).text);
        for (int column = 0; column < columns.count; column++) {
            const Configuration *cell =
                best_in_cell(bench, rows.examples[row], columns.axis, columns.examples[column]);
            if (cell) {
                draw_cell(stream, bench, cell, CELL_WIDTH * (column + 1), y);
            }
        }
    }
    (void)fputs("</svg>\n", stream);
}

static void draw_box(FILE *stream, double x, int y, double width, int height, int kind) {
    (void)fprintf(stream, "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"%s\"/>\n",
                  x, y, width, height, BAR_COLOURS[kind]);
}

static void draw_legend(FILE *stream, int kinds, int middle) {
    for (int kind = 0; kind < kinds; kind++) {
        const int x = LABEL_WIDTH + LEGEND_STEP * kind;
        draw_box(stream, x, middle - SWATCH / 2, SWATCH, SWATCH, kind);
        draw_text(stream, x + SWATCH + 2 * GAP, middle, "start",
                  kind < TESSERA_STAGE_COUNT ? tessera_stage_name(kind)
                                             : host_stage_name(kind - TESSERA_STAGE_COUNT));
    }
}

static void draw_ticks(FILE *stream, double seconds, int top, int bottom) {
    const double longest = seconds / FEWEST_TICKS;
    const double decade = pow(10, floor(log10(longest)));
    const double step = decade * (longest >= 5 * decade ? 5 : longest >= 2 * decade ? 2 : 1);
    for (int tick = 0; tick * step <= seconds; tick++) {
        const double x = LABEL_WIDTH + PLOT_WIDTH * tick * step / seconds;
        (void)fprintf(stream, "<path d=\"M%.1f %dV%d\" stroke=\"#d3d8de\"/>\n", x, top, bottom);
        draw_text(stream, x, bottom + ROW_HEIGHT / 2, "middle",
                  label_format("%g ms", tick * step * 1e3).text);
    }
}

typedef struct BarRow {
    FILE *stream;
    double seconds; /* Across the plot. */
    int y;
    double drawn_until[BAR_KINDS];
} BarRow;

static BarRow row_begin(FILE *stream, const Run *run, int y, Label name) {
    draw_text(stream, LABEL_WIDTH - MARGIN, y + ROW_HEIGHT / 2, "end", name.text);
    return (BarRow){.stream = stream, .seconds = run->seconds, .y = y};
}

/* Bars thinner than a pixel are drawn one to a pixel, so a page stays small with any tile size. */
static void draw_bar(BarRow *row, int kind, double start, double end) {
    static const double thinnest = 1;
    static const double parting = 0.5;
    const double left = LABEL_WIDTH + PLOT_WIDTH * start / row->seconds;
    const double right = LABEL_WIDTH + PLOT_WIDTH * end / row->seconds;
    if (right > row->drawn_until[kind]) {
        const double width = fmax(right - left - parting, thinnest);
        draw_box(row->stream, left, row->y + GAP, width, ROW_HEIGHT - 2 * GAP, kind);
        row->drawn_until[kind] = left + width;
    }
}

static Label device_row_name(TesseraDeviceKind device, int streams, int row) {
    if (device == TESSERA_DEVICE_CPU) {
        return label_format("thread %d", row);
    }
    return row < streams ? label_format("trace %d", row) : label_format("filter %d", row - streams);
}

void chart_timeline(FILE *stream, const Bench *bench, const Configuration *configuration) {
    const Run *run = &configuration->run;
    int device_rows = 0, host_rows = 0;
    for (size_t i = 0; i < run->span_count; i++) {
        device_rows = MAX(device_rows, run->spans[i].row + 1);
    }
    for (size_t i = 0; i < run->host_span_count; i++) {
        host_rows = MAX(host_rows, run->host_spans[i].thread + 1);
    }
    const int top = ROW_HEIGHT + MARGIN;
    const int bottom = top + (device_rows + host_rows) * ROW_HEIGHT;
    begin_svg(stream, LABEL_WIDTH + PLOT_WIDTH + LABEL_WIDTH / 2, bottom + ROW_HEIGHT + MARGIN,
              "What each stream or thread did, and when");
    draw_legend(stream, host_rows > 0 ? BAR_KINDS : TESSERA_STAGE_COUNT, top / 2);
    draw_ticks(stream, run->seconds, top, bottom);
    for (int i = 0; i < device_rows; i++) {
        BarRow row = row_begin(stream, run, top + i * ROW_HEIGHT,
                               device_row_name(bench->device->kind, run->schedule.streams, i));
        for (const TesseraSpan *span = run->spans; span < run->spans + run->span_count; span++) {
            if (span->row == i) {
                draw_bar(&row, (int)span->stage, span->start, span->end);
            }
        }
    }
    for (int i = 0; i < host_rows; i++) {
        BarRow row = row_begin(stream, run, top + (device_rows + i) * ROW_HEIGHT,
                               label_format("host %d", i));
        for (const HostSpan *span = run->host_spans; span < run->host_spans + run->host_span_count;
             span++) {
            if (span->thread == i) {
                draw_bar(&row, TESSERA_STAGE_COUNT + (int)span->stage, span->start, span->end);
            }
        }
    }
    (void)fputs("</svg>\n", stream);
}
