#include "batch/ledger.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/output_file.h"
#include "base/path.h"
#include "base/same_file.h"
#include "batch/report.h"
#include "batch/scene_folder.h"
#include "client/frame_files.h"
#include "client/stop_signal.h"

#define LOG_LINE_SECONDS 30.0
#define LEAST_SHEET_SECONDS 30.0
#define MOST_TIME_ON_SHEETS 0.005

/* Scenes are many, so they are compared only with outputs that already exist. */
static bool check_spares_scenes(const Ledger *ledger, const char *output, Error *error) {
    const bool exists = output && access(output, F_OK) == 0;
    for (size_t i = 0; exists && i < ledger->list.scenes.count; i++) {
        if (same_file(output, ledger->list.scenes.items[i].source)) {
            return error_at(error, ((Place){output, 0}),
                            "is an input, and would be lost; name another output");
        }
    }
    return true;
}

static bool check_outputs(const Ledger *ledger, Error *error) {
    const JobOptions *job = &ledger->options->job;
    char *report = path_join(ledger->options->out, REPORT_NAME, error);
    char *sheet = path_join(ledger->options->out, CONTACT_SHEET_NAME, error);
    const char *const outputs[] = {report, sheet, job->stats, job->timeline};
    OutputGuard guard = {0};
    bool is_fine = report && sheet && job_inputs_guard(job, &guard, error);
    for (size_t i = 0; is_fine && i < ledger->list.list_files.count; i++) {
        is_fine = output_guard_add_input(&guard, ledger->list.list_files.items[i], error);
    }
    for (size_t i = 0; is_fine && i < COUNT_OF(outputs); i++) {
        is_fine = output_guard_add_output(&guard, outputs[i], error);
    }
    output_guard_free(&guard);
    free(report);
    free(sheet);
    return is_fine && check_spares_scenes(ledger, job->stats, error) &&
           check_spares_scenes(ledger, job->timeline, error);
}

static bool starts_with_folder(const char *name, const char *folder) {
    return strcspn(name, "/") == strlen(folder) && strncmp(name, folder, strlen(folder)) == 0;
}

/* Decides whether the scene is pending, finished, or has a problem. */
static bool sort_out(Ledger *ledger, ListedScene *scene, const Recipe *recipe, Error *error) {
    const BatchOptions *options = ledger->options;
    if (starts_with_folder(scene->name, REPORT_NAME) ||
        starts_with_folder(scene->name, CONTACT_SHEET_NAME)) {
        free(scene->problem);
        scene->problem =
            string_format(error, "%s: its folder would replace the report", scene->source);
        return scene->problem != NULL;
    }
    char *folder = path_join(options->out, scene->name, error);
    if (!folder) {
        return false;
    }
    Error why;
    const FolderState state = scene_folder_inspect(folder, scene->source, recipe, &why);
    free(folder);
    if (state == FOLDER_FINISHED) {
        return array_push(&ledger->finished_before, scene, error);
    }
    if (state == FOLDER_UNFINISHED || options->overwrite) {
        return array_push(&ledger->pending, scene, error);
    }
    error_format(error, STATUS_BAD_INPUT, "%s; --overwrite replaces it, or name another --out",
                 why.message);
    return false;
}

static bool record_problem(Ledger *ledger, const ListedScene *scene, Error *error) {
    char *line =
        report_line_finish(report_line_make(scene->name, scene->source, scene->problem), 0, error);
    const bool is_recorded = line && ledger_record(ledger, line, error);
    free(line);
    return is_recorded;
}

bool ledger_open(Ledger *ledger, const BatchOptions *options, const Recipe *recipe, Error *error) {
    *ledger = (Ledger){.options = options};
    const JobOptions *job = &options->job;
    const Shard shard = options->shard;
    SceneList *list = &ledger->list;
    if (!scene_list_read(options->inputs, options->input_count, options->out, list, error)) {
        return false;
    }
    if (list->scenes.count == 0) {
        return error_at(error, ((Place){options->inputs[0], 0}), "holds no scene");
    }
    bool is_open = check_outputs(ledger, error);
    for (size_t i = shard.index; is_open && i < list->scenes.count; i += shard.count) {
        ListedScene *scene = &list->scenes.items[i];
        is_open = scene->problem || sort_out(ledger, scene, recipe, error);
    }
    is_open = is_open && (!job->stats || output_file_probe(job->stats, error)) &&
              (!job->timeline || output_file_probe(job->timeline, error)) &&
              report_create(options->out, error);
    for (size_t i = shard.index; is_open && i < list->scenes.count; i += shard.count) {
        const ListedScene *scene = &list->scenes.items[i];
        is_open = !scene->problem || record_problem(ledger, scene, error);
    }
    ledger->returned = 0;
    ledger->progress = progress_start(ledger->label, job->quiet);
    ledger->next_log_line = ledger->progress.start + LOG_LINE_SECONDS;
    ledger->next_sheet = ledger->progress.start + LEAST_SHEET_SECONDS;
    return is_open;
}

void ledger_free(Ledger *ledger) {
    progress_clear(&ledger->progress);
    array_free(&ledger->pending);
    array_free(&ledger->finished_before);
    scene_list_free(&ledger->list);
}

void ledger_take(Ledger *ledger, Packet *answer) {
    answer->kind = PACKET_NO_MORE;
    answer->text_size = 0;
    if (ledger->handed_out < ledger->pending.count && !stop_signal_received()) {
        const ListedScene *scene = ledger->pending.items[ledger->handed_out];
        packet_set_order(
            answer, &(SceneOrder){ledger->handed_out++, scene->source, scene->name, scene->folder});
    }
}

/* A message about a texture or an option may not name the scene. */
static void print_failure(const char *source, const char *message) {
    progress_make_way();
    if (strncmp(message, source, strlen(source)) == 0) {
        fprintf(stderr, "%s\n", message);
    } else {
        fprintf(stderr, "%s: %s\n", source, message);
    }
}

bool ledger_record(Ledger *ledger, const char *report_line, Error *error) {
    json_t *line = json_loads(report_line, 0, NULL);
    const char *source = json_string_value(json_object_get(line, "source"));
    const char *failure = json_string_value(json_object_get(line, "error"));
    if (!source) {
        json_decref(line);
        return error_set(error, STATUS_SYSTEM, "a line of the report could not be read back");
    }
    ledger->returned++;
    ledger->failed += failure != NULL;
    ledger->done += !failure;
    ledger->warned += !failure && json_array_size(json_object_get(line, "warnings")) > 0;
    if (failure) {
        print_failure(source, failure);
    } else if (json_is_true(json_object_get(line, "blank"))) {
        ledger->blank++;
        progress_make_way();
        fprintf(stderr, "%s: warning: no view shows anything\n", source);
    }
    json_decref(line);
    return report_append(ledger->options->out, report_line, error);
}

/* A job's log has no bar, so it gets a line now and then. */
static void show_progress(Ledger *ledger, double now) {
    const double share = (double)ledger->returned / (double)ledger->pending.count;
    (void)snprintf(ledger->label, sizeof ledger->label, "%zu of %zu", ledger->returned,
                   ledger->pending.count);
    progress_update(&ledger->progress, share);
    if (!ledger->progress.enabled && !ledger->options->job.quiet && now >= ledger->next_log_line) {
        fprintf(stderr, "%s scenes, %zu failed, %s left\n", ledger->label, ledger->failed,
                progress_time_left(&ledger->progress, share).text);
        ledger->next_log_line = now + LOG_LINE_SECONDS;
    }
}

bool ledger_attend(Ledger *ledger, Error *error) {
    const double now = clock_seconds();
    if (ledger->returned == 0) {
        return true;
    }
    show_progress(ledger, now);
    return now < ledger->next_sheet || ledger_settle(ledger, error);
}

bool ledger_settle(Ledger *ledger, Error *error) {
    const double start = clock_seconds();
    const bool is_settled = report_settle(ledger->options->out, ledger->finished_before.items,
                                          ledger->finished_before.count, error);
    const double end = clock_seconds();
    ledger->next_sheet = end + fmax(LEAST_SHEET_SECONDS, (end - start) / MOST_TIME_ON_SHEETS);
    return is_settled;
}
