/* One page that needs no other file and runs no script. */
#include "bench/reports.h"

#include <string.h>

#include "base/markup.h"

static const char STYLE[] =
    "svg { max-width: 100%; height: auto; }\n"
    ".wide { overflow-x: auto; } .wide table { font-size: .85rem; }\n"
    "th, td { padding: .2rem .45rem; white-space: nowrap; }\n"
    "th { vertical-align: bottom; }\n"
    "dl { display: grid; grid-template-columns: max-content auto; gap: .2rem 1rem; }\n"
    "dt { font-weight: 600; } dd { margin: 0; }\n"
    ".best, .tie { background: var(--panel); font-weight: 600; }\n"
    ".mismatch { color: var(--bad); } .skipped { color: var(--muted); }\n";

static void print_summary(FILE *stream, const Bench *bench) {
    const TesseraDeviceInfo *device = bench->device;
    (void)fputs("<p class=\"muted\">", stream);
    markup_text(stream, bench->job.path);
    (void)fprintf(stream, ", %s, %d runs each. ", job_label(&bench->job).text, bench->runs);
    markup_text(stream, device->name);
    (void)fprintf(stream, ", %d %s%s. tessera %s.</p>\n<h2>Diagnosis</h2>\n<ul>\n",
                  device->processors, device->kind == TESSERA_DEVICE_CPU ? "cores" : "SMs, ",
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

typedef struct ShownColumns {
    bool axes[AXIS_COUNT], figures[FIGURE_COUNT];
} ShownColumns;

static ShownColumns print_headings(FILE *stream, const Bench *bench) {
    ShownColumns shown;
    (void)fputs("<tr>", stream);
    for (SweepAxis axis = 0; axis < AXIS_COUNT; axis++) {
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
                          format->meaning, figure_heading(bench, figure).text, format->unit);
        }
    }
    (void)fputs("<th>verdict</th></tr>\n", stream);
    return shown;
}

static void print_row(FILE *stream, const Bench *bench, const ShownColumns *shown,
                      const Configuration *configuration) {
    const char *verdict = configuration_verdict(bench, configuration);
    (void)fprintf(stream, "<tr class=\"%s\">", verdict);
    for (SweepAxis axis = 0; axis < AXIS_COUNT; axis++) {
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

static void print_meanings(FILE *stream, const Bench *bench, const ShownColumns *shown) {
    static const char *const axes[AXIS_COUNT] = {
        [AXIS_TILE] = "The largest size of tile. The CPU halves it until each thread has enough.",
        [AXIS_STREAMS] = "CUDA streams that trace.",
        [AXIS_BLOCK] = "Threads in a CUDA block.",
        [AXIS_LAUNCH] = "Who submits tiles: one host thread, one for each stream, or a kernel.",
        [AXIS_OVERLAP] = "Whether the stages run beside one another.",
        [AXIS_PRIORITY] = "That of the filter's streams, against those that trace.",
        [AXIS_THREADS] = "CPU threads that trace.",
    };
    (void)fputs("<h2>The columns</h2>\n<dl>\n", stream);
    for (SweepAxis axis = 0; axis < AXIS_COUNT; axis++) {
        if (shown->axes[axis]) {
            (void)fprintf(stream, "<dt>%s</dt><dd>%s</dd>\n", axis_name(axis), axes[axis]);
        }
    }
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (shown->figures[figure]) {
            (void)fprintf(stream, "<dt>%s %s</dt><dd>%s</dd>\n", figure_heading(bench, figure).text,
                          figure_formats[figure].unit, figure_formats[figure].meaning);
        }
    }
    (void)fputs(
        "<dt>verdict</dt><dd><b>best</b> has the lowest median. A <b>tie</b> cannot be told from "
        "it, and <b>slower</b> can. "
        "<b>skipped</b> did not run, and <b>mismatch</b> gave another raw image.</dd>\n</dl>\n",
        stream);
}

static void print_table(FILE *stream, const Bench *bench) {
    (void)fputs("<h2>Every configuration</h2>\n<div class=\"wide\"><table>\n", stream);
    const ShownColumns shown = print_headings(stream, bench);
    for (size_t i = 0; i < bench->listed; i++) {
        print_row(stream, bench, &shown, &bench->configurations[i]);
    }
    (void)fputs("</table></div>\n", stream);
    print_meanings(stream, bench, &shown);
}

static void print_left_out(FILE *stream, const Bench *bench) {
    (void)fprintf(
        stream,
        "<h2>What was left out</h2>\n<p>The start of the device and a first run of each "
        "configuration are not timed%s.</p>\n",
        job_has_many_frames(&bench->job)
            ? ""
            : ", and neither are reading the scene, building its BVH and writing the picture");
    if (bench->left_out) {
        (void)fprintf(stream, "<p>%s</p>\n", bench->left_out);
    }
    (void)fputs("<p>The table omits options that were not varied, and figures that apply to no "
                "configuration.</p>\n",
                stream);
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
    (void)fprintf(stream,
                  "<h2>%s time</h2>\n<p class=\"muted\">The best of each cell's configurations. "
                  "Darker is slower; outlined cells tie with the best.</p>\n",
                  job_has_many_frames(&bench->job) ? "Job" : "Frame");
    chart_heat_map(stream, bench);
    print_timeline(stream, bench, "Best", bench->best);
    if (bench->worst != bench->best) {
        print_timeline(stream, bench, "Worst", bench->worst);
    }
    print_table(stream, bench);
    print_left_out(stream, bench);
    markup_page_end(stream);
}
