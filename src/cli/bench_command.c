#include <limits.h>

#include "base/output_file.h"
#include "base/thread.h"
#include "bench/baseline.h"
#include "bench/reports.h"
#include "cli/commands.h"
#include "client/frame_files.h"
#include "client/stop_signal.h"

#define FIELD(name) offsetof(BenchOptions, name)

/* Loading, trials and reports take from the minute too. */
#define STANDARD_SWEEP_SECONDS 40.0

enum {
    DEFAULT_RUNS = 5
};

typedef struct BenchOptions {
    JobOptions job;
    const char *device;
    const char *lists[AXIS_COUNT];
    int runs;
    const char *json, *csv, *html, *baseline;
} BenchOptions;

typedef struct BenchCommand {
    BenchOptions options;
    Sweep sweep;
    Baseline baseline;
    OutputGuard guard;
    Workload workload;
    Bench bench;
} BenchCommand;

static bool guard_files(const CommandLine *line, BenchCommand *command, Error *error) {
    const BenchOptions *options = &command->options;
    const JobOptions *job = &options->job;
    const char *const reports[] = {options->json, options->csv,  options->html,
                                   job->stats,    job->timeline, job->poses};
    bool ok = output_guard_add_input(&command->guard, options->baseline, error) &&
              job_inputs_guard(job, &command->guard, error);
    for (int i = 0; ok && i < line->operand_count; i++) {
        ok = output_guard_add_input(&command->guard, line->operands[i], error);
    }
    for (size_t i = 0; ok && i < COUNT_OF(reports); i++) {
        ok = !reports[i] || (output_guard_add_output(&command->guard, reports[i], error) &&
                             output_file_probe(reports[i], error));
    }
    return ok;
}

/* Whatever can be refused without a scene is refused before one loads. */
static bool read_options(const CommandLine *line, BenchCommand *command, Error *error) {
    BenchOptions *options = &command->options;
    JobOptions *job = &options->job;
    *options = (BenchOptions){.job = {.quiet = line->quiet, .many_scenes = line->operand_count > 1},
                              .device = "auto",
                              .runs = DEFAULT_RUNS};
    if (!command_line_apply(line, options, error)) {
        return false;
    }
    if (job->many_scenes && (job->images.count > 0 || job->poses)) {
        return error_set(
            error, STATUS_BAD_INPUT,
            "-o and --poses take one scene; `tessera batch` writes the pictures of several");
    }
    return option_apply(job_option_find("device"), options->device, job, error) &&
           sweep_from_lists(options->lists, &command->sweep, error) &&
           (!options->baseline || baseline_read(options->baseline, &command->baseline, error)) &&
           frame_files_check_formats(job, error) && guard_files(line, command, error);
}

static bool open_workload(const CommandLine *line, BenchCommand *command, Error *error) {
    JobOptions job = command->options.job;
    job.schedule = sweep_widest(&command->sweep);
    job.schedule.threads = job.schedule.threads > thread_core_count() ? job.schedule.threads : 0;
    command->workload = (Workload){line->operands, line->operand_count, .guard = &command->guard};
    if (!workload_open(&command->workload, &job, error)) {
        return false;
    }
    command->bench = (Bench){.device = renderer_device(&command->workload.renderer, error),
                             .job = command->workload.job,
                             .version = tessera_version(),
                             .runs = command->options.runs};
    return command->bench.device != NULL;
}

/* What the user set stays as it is, and so do many frames, whose balance of host and device is the
 * point. Against a baseline, the rest follows the baseline. */
static bool choose_standard_sweep(BenchCommand *command, Error *error) {
    const JobOptions *asked = &command->options.job;
    Bench *bench = &command->bench;
    const bool is_one = !job_has_many_frames(&bench->job);
    const SweepBudget budget = {
        STANDARD_SWEEP_SECONDS, .may_lower_spp = is_one && asked->frame.spp == 0,
        .may_crop = is_one && asked->frame.crop[2] == 0 && asked->view.width == 0};
    if (!sweep_standard(bench->device, !is_one, &command->sweep, error)) {
        return false;
    }
    if (command->baseline.root) {
        if (budget.may_lower_spp) {
            baseline_take_spp(&command->baseline, &bench->job);
        }
        if (budget.may_crop) {
            baseline_take_crop(&command->baseline, &bench->job);
        }
    } else if (!bench_fit(bench, &command->workload, budget, &command->sweep, error)) {
        return false;
    }
    if (bench->left_out && !asked->quiet) {
        (void)fprintf(stderr, "%s\n", bench->left_out);
    }
    return true;
}

static bool write_report(const char *path, void (*print)(FILE *, const Bench *), const Bench *bench,
                         Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) {
        return false;
    }
    print(file.stream, bench);
    return output_file_commit(&file, error);
}

static bool report(const BenchCommand *command, Error *error) {
    const BenchOptions *options = &command->options;
    if (!options->job.quiet) {
        bench_print_table(stdout, &command->bench);
    } else if (bench_disturbance(&command->bench).text[0]) {
        (void)fprintf(stderr, "warning: %s\n", bench_disturbance(&command->bench).text);
    }
    return (!options->json || json_file_write(options->json, bench_json(&command->bench), error)) &&
           (!options->csv || write_report(options->csv, bench_print_csv, &command->bench, error)) &&
           (!options->html ||
            write_report(options->html, bench_print_html, &command->bench, error));
}

static bool measure(BenchCommand *command, Error *error) {
    const Baseline *baseline = &command->baseline;
    Bench *bench = &command->bench;
    return (command->sweep.count > 0 || choose_standard_sweep(command, error)) &&
           bench_configure(bench, &command->sweep, error) &&
           (!baseline->root || baseline_attach(baseline, bench, error)) &&
           bench_run(bench, &command->workload, command->options.job.quiet, error) &&
           bench_rank(bench, error) && bench_diagnose(bench, error) && report(command, error) &&
           bench_check_images(bench, error) &&
           workload_write(&command->workload, &bench->best->asked, error) &&
           (!baseline->root || baseline_check(baseline, bench, error));
}

static bool run_bench(const CommandLine *line, Error *error) {
    BenchCommand command = {0};
    const bool succeeded = read_options(line, &command, error) &&
                           open_workload(line, &command, error) && measure(&command, error);
    bench_free(&command.bench);
    workload_close(&command.workload);
    output_guard_free(&command.guard);
    json_decref(command.baseline.root);
    array_free(&command.sweep);
    return succeeded || stop_signal_received(); /* The signal then gives the status. */
}

static const Option lists[] = {
    {"tile", "LIST", "Tile sizes, each N or WxH.", option_text, .offset = FIELD(lists[AXIS_TILE])},
    {"streams", "LIST", "Numbers of CUDA streams.", option_text,
     .offset = FIELD(lists[AXIS_STREAMS])},
    {"block", "LIST", "Threads in a CUDA block.", option_text, .offset = FIELD(lists[AXIS_BLOCK])},
    {"launch", "LIST", "Any of single, threads and device.", option_text,
     .offset = FIELD(lists[AXIS_LAUNCH])},
    {"overlap", "LIST", "Any of on and off.", option_text, .offset = FIELD(lists[AXIS_OVERLAP])},
    {"filter-priority", "LIST", "Any of same and high.", option_text,
     .offset = FIELD(lists[AXIS_PRIORITY])},
    {"threads", "LIST", "Numbers of CPU threads.", option_text,
     .offset = FIELD(lists[AXIS_THREADS])},
};

static const Option benchmark[] = {
    {"device", "auto|cpu|cuda|cuda:N", "auto, the default, takes a GPU if there is one.",
     option_text, .offset = FIELD(device)},
    {"runs", "N", "Timed runs of each configuration, after one to warm up. Default: 5.", option_int,
     FIELD(runs), .minimum = 1, .maximum = TIMING_MAX_RUNS},
    {"json", "FILE", "Write every figure and raw time as JSON.", option_text,
     .offset = FIELD(json)},
    {"csv", "FILE", "Write a line for each configuration.", option_text, .offset = FIELD(csv)},
    {"html", "FILE", "Write a page with a heat map and timelines.", option_text,
     .offset = FIELD(html)},
    {"baseline", "FILE", "Exit 1 if slower, beyond the noise, than this earlier --json file.",
     option_text, .offset = FIELD(baseline)},
};

static const OptionTable list_options =
    OPTION_TABLE("Schedules (comma lists; every combination is timed)", lists);
static const OptionTable benchmark_options = OPTION_TABLE("Benchmark", benchmark);

static const OptionGroup groups[] = {
    {&list_options, 0},
    {&benchmark_options, 0},
    {&job_image_options, FIELD(job)},
    {&job_reading_options, FIELD(job)},
    {&job_staging_options, FIELD(job)},
    {&job_sequence_options, FIELD(job)},
    {&job_output_options, FIELD(job)},
    {&job_format_options, FIELD(job)},
    {&job_report_options, FIELD(job)},
};

const Command bench_command = {
    .name = "bench",
    .operands = "SCENE...",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .summary = "Time a scene under many tile and stream schedules, and say which to use.",
    .details = "With no lists it times a standard sweep in under a minute, with fewer samples or "
               "a central crop if it must. With --views, --time or several scenes it times the "
               "whole job, from "
               "reading to writing, and says what keeps the device idle. -o, --stats and "
               "--timeline render once more "
               "with the best schedule; without -o no image is kept.",
    .example = "tessera bench scenes/cornell-box.pbrt --tile 64,256 --streams 1,4 --html "
               "out/bench.html",
    .groups = groups,
    .group_count = COUNT_OF(groups),
    .run = run_bench,
};
