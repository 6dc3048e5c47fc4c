/* Each case's views lie in one place, and radio buttons choose among them, so that flipping works
 * by mouse and by arrow key with no script. */
#include "base/markup.h"
#include "base/output_file.h"
#include "regress/reports.h"
#include "regress/views.h"

static const char STYLE[] =
    "details { border: 1px solid var(--line); border-radius: 6px; margin: .6rem 0;\n"
    "  padding: .5rem .9rem; }\n"
    "summary { cursor: pointer; } summary b { display: inline-block; min-width: 4rem; }\n"
    "summary h2 { display: inline; font-size: 1rem; margin-right: .6rem; }\n"
    "details p { margin: .5rem 0; }\n"
    ".views { display: grid; grid-template-columns: minmax(0, 3.4fr) minmax(0, 1fr);\n"
    "  grid-template-rows: auto auto 1fr; gap: .5rem 1rem; max-width: 44rem; margin: .6rem 0; }\n"
    ".views img { display: block; width: 100%; image-rendering: pixelated;\n"
    "  background: repeating-conic-gradient(#bbb 0 25%, #eee 0 50%) 0 0 / 16px 16px; }\n"
    ".views input { position: absolute; opacity: 0; }\n"
    ".views label { grid-column: 2; align-self: start; cursor: pointer; font-size: .85rem;\n"
    "  padding: 3px; border: 2px solid transparent; border-radius: 4px; }\n"
    ".views input:checked + label { border-color: var(--accent); color: var(--accent); }\n"
    ".views input:focus-visible + label { outline: 2px solid var(--ink); }\n"
    ".large { grid-area: 1 / 1 / 4; align-self: start; position: relative; visibility: hidden; }\n"
    "input:checked + label + .large { visibility: visible; }\n"
    ".region { position: absolute; outline: 2px solid #0ef; }\n";

static void put_region(FILE *stream, const Outcome *outcome) {
    const Rect region = outcome->region;
    const double across = 100.0 / outcome->size.width;
    const double down = 100.0 / outcome->size.height;
    fprintf(stream,
            "<span class=\"region\" style=\"left: %.3f%%; top: %.3f%%; width: %.3f%%; "
            "height: %.3f%%\"></span>",
            region.x * across, region.y * down, region.width * across, region.height * down);
}

static void put_view(FILE *stream, const Outcome *outcome, ReportView view) {
    const size_t number = outcome->number;
    const char *name = view_name(view);
    fprintf(stream, "<input type=\"radio\" name=\"view-%zu\" id=\"%s-%zu\"%s>\n", number, name,
            number, view == VIEW_NEW ? " checked" : "");
    fprintf(stream, "<label for=\"%s-%zu\"><img src=\"" VIEW_FILE_FORMAT "\" alt=\"\">%s</label>\n",
            name, number, number, name, name);
    fprintf(stream, "<a class=\"large\" href=\"" VIEW_FILE_FORMAT "\">", number, name);
    fprintf(stream, "<img src=\"" VIEW_FILE_FORMAT "\" alt=\"%s\">", number, name, name);
    if (outcome_verdict(outcome) == VERDICT_FAILED && outcome->region.width > 0) {
        put_region(stream, outcome);
    }
    fputs("</a>\n", stream);
}

static void put_summary(FILE *stream, const Outcome *outcome) {
    static const char *const words[VERDICT_COUNT] = {"passed", "failed", "error"};
    const Verdict verdict = outcome_verdict(outcome);
    fprintf(stream, "<summary><b class=\"%s\">%s</b> <h2>",
            verdict == VERDICT_PASSED ? "good" : "bad", words[verdict]);
    markup_text(stream, outcome->test->name);
    fprintf(stream, "</h2> <span class=\"muted\">%s%s", case_kind_name(outcome->test->kind),
            outcome->figures[0] ? ": " : "");
    markup_text(stream, outcome->figures);
    fputs("</span></summary>\n", stream);
}

static void put_sources(FILE *stream, const Outcome *outcome) {
    fputs("<p class=\"muted\"><code>", stream);
    markup_text(stream, outcome->test->scene);
    fputs("</code> against <code>", stream);
    markup_text(stream, outcome->test->reference);
    fprintf(stream, "</code>, in %.2f s%s", outcome->seconds,
            outcome->device.name[0] ? " on " : "");
    markup_text(stream, outcome->device.name);
    fputs("</p>\n", stream);
}

static void put_case(FILE *stream, const Outcome *outcome) {
    const bool passed = outcome_verdict(outcome) == VERDICT_PASSED;
    fprintf(stream, "<details id=\"case-%zu\"%s>\n", outcome->number, passed ? "" : " open");
    put_summary(stream, outcome);
    if (!passed) {
        fputs("<p>", stream);
        markup_text(stream, outcome->cause.message);
        fputs("</p>\n", stream);
    }
    put_sources(stream, outcome);
    if (outcome->has_view[VIEW_NEW]) {
        fputs("<div class=\"views\">\n", stream);
        for (ReportView view = 0; view < VIEW_COUNT && outcome->has_view[view]; ++view) {
            put_view(stream, outcome, view);
        }
        fputs("</div>\n", stream);
    }
    fputs("</details>\n", stream);
}

static void put_overview(FILE *stream, const Results *results) {
    const size_t passed = results->counts[VERDICT_PASSED];
    fprintf(stream, "<p><b class=\"%s\">%zu of %zu passed</b> in <code>",
            passed == results->outcomes.count ? "good" : "bad", passed, results->outcomes.count);
    markup_text(stream, results->suite->path);
    fprintf(stream, "</code>, in %.1f s.</p>\n", results->seconds);
    fputs("<p class=\"muted\">Click a small picture, then flip between them with the arrow keys. A "
          "box marks the worst region. Differences run from black through purple to yellow.</p>\n",
          stream);
}

bool report_write_html(const char *path, const Results *results, Error *error) {
    static const Verdict order[] = {VERDICT_FAILED, VERDICT_ERROR, VERDICT_PASSED};
    OutputFile file;
    if (!output_file_open(&file, path, error)) {
        return false;
    }
    markup_page_begin(file.stream, "Regression report", STYLE);
    put_overview(file.stream, results);
    for (size_t rank = 0; rank < COUNT_OF(order); ++rank) {
        for (size_t i = 0; i < results->outcomes.count; ++i) {
            if (outcome_verdict(&results->outcomes.items[i]) == order[rank]) {
                put_case(file.stream, &results->outcomes.items[i]);
            }
        }
    }
    markup_page_end(file.stream);
    return output_file_commit(&file, error);
}
