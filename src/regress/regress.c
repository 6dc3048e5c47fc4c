#include "regress/regress.h"

#include <string.h>

#include "base/clock.h"
#include "base/output_file.h"
#include "base/path.h"
#include "base/same_file.h"
#include "regress/rendition.h"
#include "regress/reports.h"
#include "regress/update.h"

static bool select_cases(const Suite *suite, const RegressOptions *options, bool *selected,
                         Error *error) {
    bool any = false;
    for (size_t i = 0; i < suite->cases.count; ++i) {
        const char *name = suite->cases.items[i].name;
        selected[i] = (!options->filter || strcasestr(name, options->filter)) &&
                      (!options->name || strcmp(name, options->name) == 0);
        any |= selected[i];
    }
    return any || error_set(error, STATUS_BAD_INPUT, "%s: no case matches '%s'", suite->path,
                            options->name ? options->name : options->filter);
}

static void print_outcome(const Suite *suite, const Outcome *outcome, bool quiet) {
    static const char *const words[VERDICT_COUNT] = {"ok", "FAIL", "ERROR"};
    const Verdict verdict = outcome_verdict(outcome);
    if (!quiet) {
        printf("%-5s %s (%s", words[verdict], outcome->test->name,
               case_kind_name(outcome->test->kind));
        if (outcome->device.name[0]) {
            printf(", %s", rendition_device_name(outcome->device.kind));
        }
        printf(", %.2f s)%s%s\n", outcome->seconds, outcome->figures[0] ? ": " : "",
               outcome->figures);
        (void)fflush(stdout);
    }
    if (verdict != VERDICT_PASSED) {
        fprintf(stderr, "%s: %s: %s\n", suite->path, outcome->test->name, outcome->cause.message);
    }
}

static bool run_cases(const RegressOptions *options, const bool *selected, Results *results,
                      Error *error) {
    const double start = clock_seconds();
    for (size_t i = 0; i < results->suite->cases.count; ++i) {
        if (!selected[i]) {
            continue;
        }
        const Outcome outcome = outcome_of_case(results->suite, i, options->report_folder);
        print_outcome(results->suite, &outcome, options->quiet);
        ++results->counts[outcome_verdict(&outcome)];
        if (!array_push(&results->outcomes, outcome, error)) {
            return false;
        }
    }
    results->seconds = clock_seconds() - start;
    return true;
}

static bool conclude(const Results *results, const char *page, bool quiet, Error *error) {
    if (!quiet) {
        printf("%zu passed, %zu failed, %zu in error%s%s\n", results->counts[VERDICT_PASSED],
               results->counts[VERDICT_FAILED], results->counts[VERDICT_ERROR],
               page ? "; see " : "", page ? page : "");
    }
    Status gravest = STATUS_OK;
    for (size_t i = 0; i < results->outcomes.count; ++i) {
        const Status status = results->outcomes.items[i].cause.status;
        gravest = status > gravest ? status : gravest;
    }
    return gravest == STATUS_OK || error_set(error, gravest, "%s", "");
}

static bool test_suite(const Suite *suite, const RegressOptions *options, const bool *selected,
                       Error *error) {
    const char *junit = options->junit;
    char *page = NULL;
    if (options->report_folder) {
        page = path_join(options->report_folder, "index.html", error);
        if (!page) {
            return false;
        }
    }
    Results results = {.suite = suite};
    const bool ok = (!page || output_file_probe(page, error)) &&
                    (!junit || output_file_probe(junit, error)) &&
                    run_cases(options, selected, &results, error) &&
                    (!junit || report_write_junit(junit, &results, error)) &&
                    (!page || report_write_html(page, &results, error)) &&
                    conclude(&results, page, options->quiet, error);
    array_free(&results.outcomes);
    free(page);
    return ok;
}

static bool check_options(const Suite *suite, const RegressOptions *options, Error *error) {
    if (options->update && (options->report_folder || options->junit)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "--update tests nothing, so it has no --report or --junit to write");
    }
    if (options->filter && options->name) {
        return error_set(error, STATUS_BAD_INPUT, "give --filter or --case, not both");
    }
    return !options->junit || !same_file(options->junit, suite->path) ||
           error_set(error, STATUS_BAD_INPUT, "%s: is the suite; give --junit a file of its own",
                     options->junit);
}

bool regress_run(const Suite *suite, const RegressOptions *options, Error *error) {
    bool *selected = memory_zeroed(suite->cases.count, sizeof *selected, error);
    const bool ok = selected && check_options(suite, options, error) &&
                    select_cases(suite, options, selected, error) &&
                    (options->update ? update_references(suite, selected, options->quiet, error)
                                     : test_suite(suite, options, selected, error));
    free(selected);
    return ok;
}
