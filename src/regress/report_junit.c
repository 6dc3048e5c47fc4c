/* JUnit XML, in the form that Jenkins, GitLab and GitHub's actions all read. */
#include "base/markup.h"
#include "base/output_file.h"
#include "regress/reports.h"

static void put_attribute(FILE *stream, const char *name, const char *text) {
    fprintf(stream, " %s=\"", name);
    markup_text(stream, text);
    fputc('"', stream);
}

static void put_cause(FILE *stream, const char *element, const char *message) {
    fprintf(stream, "      <%s", element);
    put_attribute(stream, "message", message);
    fputc('>', stream);
    markup_text(stream, message);
    fprintf(stream, "</%s>\n", element);
}

static void put_case(FILE *stream, const Suite *suite, const Outcome *outcome) {
    const Verdict verdict = outcome_verdict(outcome);
    fputs("    <testcase", stream);
    put_attribute(stream, "name", outcome->test->name);
    put_attribute(stream, "classname", suite->name);
    fprintf(stream, " time=\"%.3f\">\n", outcome->seconds);
    if (verdict != VERDICT_PASSED) {
        put_cause(stream, verdict == VERDICT_FAILED ? "failure" : "error", outcome->cause.message);
    }
    if (outcome->figures[0]) {
        fputs("      <system-out>", stream);
        markup_text(stream, outcome->figures);
        fputs("</system-out>\n", stream);
    }
    fputs("    </testcase>\n", stream);
}

static void put_totals(FILE *stream, const Results *results) {
    put_attribute(stream, "name", results->suite->name);
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n",
            results->outcomes.count, results->counts[VERDICT_FAILED],
            results->counts[VERDICT_ERROR], results->seconds);
}

bool report_write_junit(const char *path, const Results *results, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) {
        return false;
    }
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", file.stream);
    put_totals(file.stream, results);
    fputs("  <testsuite", file.stream);
    put_totals(file.stream, results);
    for (size_t i = 0; i < results->outcomes.count; ++i) {
        put_case(file.stream, results->suite, &results->outcomes.items[i]);
    }
    fputs("  </testsuite>\n</testsuites>\n", file.stream);
    return output_file_commit(&file, error);
}
