#include "regress/regress.h"

#include <string.h>

#include "base/clock.h"
#include "base/output_file.h"
#include "base/path.h"
#include "regress/rendition.h"
#include "regress/reports.h"
#include "regress/update.h"
#include "regress/views.h"

/* A reference is always made by its owner. */
static bool select_cases(const Suite *suite, const RegressOptions *options, bool *selected,
                         Error *error) {
    bool any = false;
    for (size_t i = 0; i < suite->cases.count; ++i) {
        const char *name = suite->cases.items[i].name;
        if ((!options->filter || strcasestr(name, options->filter)) &&
            (!options->name || strcmp(name, options->name) == 0)) {
            any = selected[options->update ? suite->cases.items[i].owner : i] = true;
        }
    }
    return any || error_set(error, STATUS_BAD_INPUT, "%s: no case matches '%s'", suite->path,
                            options->name ? options->name : options->filter);
}

/* A scene that cannot be read fails later, in its own case. */
static bool guard_scene_files(TesseraContext *context, const Case *test, OutputGuard *guard,
                              Error *error) {
    const TesseraLoadDesc desc = {sizeof desc, .variant = test->options.load.variant};
    TesseraScene *scene = tessera_scene_load(context, test->scene, &desc, NULL);
    const bool ok = !scene || output_guard_add_scene(guard, tessera_scene_info(scene), error);
    tessera_scene_release(scene);
    return ok;
}

/* Only reading a scene tells which files it needs, so each is read before anything is written.
 * A reference may have any name, so an update reads those of the other cases too. */
static bool guard_inputs(const Suite *suite, const RegressOptions *options, const bool *selected,
                         OutputGuard *guard, Error *error) {
    const TesseraContextDesc desc = {sizeof desc, .device = TESSERA_DEVICE_CPU,
                                     .likely_no_denoise = true};
    TesseraContext *context = tessera_context_create(&desc, error);
    bool ok = context && output_guard_add_input(guard, suite->path, error);
    const Case *read = NULL;
    for (size_t i = 0; ok && i < suite->cases.count; ++i) {
        const Case *test = &suite->cases.items[i];
        ok = output_guard_add_input(guard, test->scene, error) &&
             output_guard_add_input(guard, job_environment_file(&test->options), error) &&
             (options->update || (output_guard_add_input(guard, test->reference, error) &&
                                  output_guard_add_input(guard, test->choices, error)));
        const bool is_read = read && strcmp(read->scene, test->scene) == 0 &&
                             !read->options.load.variant && !test->options.load.variant;
        if (ok && (selected[i] || options->update) && !is_read) {
            ok = guard_scene_files(context, test, guard, error);
            read = test;
        }
    }
    tessera_context_release(context);
    return ok;
}

static bool guard_views(const Suite *suite, const bool *selected, const char *folder,
                        OutputGuard *guard, Error *error) {
    bool ok = true;
    for (size_t i = 0; i < suite->cases.count; ++i) {
        for (ReportView view = 0; ok && selected[i] && view < VIEW_COUNT; ++view) {
            char *path = view_path(folder, i + 1, view, error);
            ok = path && output_guard_add_output(guard, path, error);
            free(path);
        }
    }
    return ok;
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
                       OutputGuard *guard, Error *error) {
    const char *junit = options->junit;
    char *page = NULL;
    if (options->report_folder) {
        page = path_join(options->report_folder, "index.html", error);
        if (!page) {
            return false;
        }
    }
    Results results = {.suite = suite};
    const bool ok = output_guard_add_output(guard, junit, error) &&
                    output_guard_add_output(guard, page, error) &&
                    (!page || guard_views(suite, selected, options->report_folder, guard, error)) &&
                    (!page || output_file_probe(page, error)) &&
                    (!junit || output_file_probe(junit, error)) &&
                    run_cases(options, selected, &results, error) &&
                    (!junit || report_write_junit(junit, &results, error)) &&
                    (!page || report_write_html(page, &results, error)) &&
                    conclude(&results, page, options->quiet, error);
    array_free(&results.outcomes);
    free(page);
    return ok;
}

static bool check_options(const RegressOptions *options, Error *error) {
    if (options->update && (options->report_folder || options->junit)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "--update tests nothing, so it has no --report or --junit to write");
    }
    return !options->filter || !options->name ||
           error_set(error, STATUS_BAD_INPUT, "give --filter or --case, not both");
}

bool regress_run(const Suite *suite, const RegressOptions *options, Error *error) {
    const bool writes = options->update || options->report_folder || options->junit;
    bool *selected = memory_zeroed(suite->cases.count, sizeof *selected, error);
    OutputGuard guard = {0};
    const bool ok =
        selected && check_options(options, error) &&
        select_cases(suite, options, selected, error) &&
        (!writes || guard_inputs(suite, options, selected, &guard, error)) &&
        (options->update ? update_references(suite, selected, &guard, options->quiet, error)
                         : test_suite(suite, options, selected, &guard, error));
    output_guard_free(&guard);
    free(selected);
    return ok;
}
