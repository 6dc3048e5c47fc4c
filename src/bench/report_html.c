/* One page that needs no other file and runs no script. */
#include "bench/reports.h"

#include "base/markup.h"
#include "bench/charts.h"

static const char STYLE[] = "svg { max-width: 100%; height: auto; }\n"
                            ".wide { overflow-x: auto; } .wide table { font-size: .85rem; }\n"
                            "th, td { padding: .2rem .45rem; white-space: nowrap; }\n"
                            "th { vertical-align: bottom; }\n"
                            ".best, .tie { background: var(--panel); font-weight: 600; }\n"
                            ".mismatch { color: var(--bad); } .skipped { color: var(--muted); }\n";

static void print_summary(FILE *stream, const Bench *bench) {
    const DeviceInfo *device = &bench->render->device;
    (void)fputs("<p class=\"muted\">", stream);
    markup_text(stream, bench->render->loaded.path);
    (void)fprintf(stream, ", %s, %d runs each. ", bench_job_label(bench).text, bench->runs);
    markup_text(stream, device->name);
    (void)fprintf(stream, ", %d %s%s. tessera %s.</p>\n<h2>Diagnosis</h2>\n<ul>\n",
                  device->processors, device->kind == DEVICE_CPU ? "cores" : "SMs, ",
                  device->driver, bench->version);
    /* A diagnosis holds no text of the user's. */
    for (const char *line = bench->diagnosis; *line; line += strcspn(line, "\n") + 1) {
        (void)fprintf(stream, "<li>%.*s</li>\n", (int)strcspn(line, "\n"), line);
    }
    (void)fputs("</ul>\n", stream);
}

static void print_timeline(FILE *stream, const Bench *bench, const char *role,
                           const Configuration *configuration) {
    (void)fprintf(stream, "<h2>%s: %s, %s</h2>\n", role, configuration_name(configuration).text,
                  label_seconds(configuration_seconds(configuration)).text);
    chart_timeline(stream, bench, configuration);
}

typedef struct Columns {
    bool axes[AXIS_COUNT], figures[FIGURE_COUNT];
} Columns;

static Columns print_headings(FILE *stream, const Bench *bench) {
    Columns shown;
    (void)fputs("<tr>", stream);
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        shown.axes[axis] = bench_shows_axis(bench, axis);
        if (shown.axes[axis]) {
            (void)fprintf(stream, "<th>%s</th>", axis_name(axis));
        }
    }
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        const FigureFormat *format = &figure_formats[figure];
        shown.figures[figure] = bench_shows_figure(bench, figure);
        if (shown.figures[figure]) {
            (void)fprintf(stream, "<th class=\"number\" title=\"%s\">%s<br>%s</th>",
                          format->meaning, format->heading, format->unit);
        }
    }
    (void)fputs("<th>verdict</th></tr>\n", stream);
    return shown;
}

static void print_row(FILE *stream, const Bench *bench, const Columns *shown,
                      const Configuration *configuration) {
    const char *verdict = configuration_verdict(bench, configuration);
    (void)fprintf(stream, "<tr class=\"%s\">", verdict);
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        if (shown->axes[axis]) {
            (void)fprintf(stream, "<td>%s</td>",
                          configuration_value(bench, configuration, axis).text);
        }
    }
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (shown->figures[figure]) {
            (void)fprintf(stream, "<td class=\"number\">%s</td>",
                          figure_label(bench, configuration, figure).text);
        }
    }
    (void)fprintf(stream, "<td>%s</td></tr>\n", verdict);
}

static void print_table(FILE *stream, const Bench *bench) {
    (void)fputs("<h2>Every configuration</h2>\n<div class=\"wide\"><table>\n", stream);
    const Columns shown = print_headings(stream, bench);
    for (size_t i = 0; i < bench->listed; i++) {
        print_row(stream, bench, &shown, &bench->configurations[i]);
    }
    (void)fputs("</table></div>\n", stream);
    for (size_t i = 0; i < bench->listed; i++) {
        const Configuration *next = &bench->configurations[i];
        if (!configuration_was_timed(next)) {
            (void)fprintf(stream, "<p class=\"muted\">Skipped %s: ", configuration_name(next).text);
            markup_text(stream, next->refusal.message);
            (void)fputs("</p>\n", stream);
        }
    }
}

void bench_print_html(FILE *stream, const Bench *bench) {
    markup_page_begin(stream, "tessera bench", STYLE);
    print_summary(stream, bench);
    (void)fputs("<h2>Frame time</h2>\n<p class=\"muted\">The best of each cell's configurations. "
                "Darker is slower; outlined cells tie with the best.</p>\n",
                stream);
    chart_heat_map(stream, bench);
    print_timeline(stream, bench, "Best", bench->best);
    if (bench->worst != bench->best) {
        print_timeline(stream, bench, "Worst", bench->worst);
    }
    print_table(stream, bench);
    markup_page_end(stream);
}
