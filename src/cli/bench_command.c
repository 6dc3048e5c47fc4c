#include "base/output_file.h"
#include "bench/baseline.h"
#include "bench/budget.h"
#include "bench/diagnosis.h"
#include "bench/reports.h"
#include "cli/commands.h"

#define FIELD(name) offsetof(BenchOptions, name)

/* Loading, trials and reports take from the minute too. */
#define STANDARD_SWEEP_SECONDS 40.0

enum {
    DEFAULT_RUNS = 5
};

typedef struct BenchOptions {
    RenderOptions render;
    const char *device;
    const char *lists[AXIS_COUNT];
    int runs;
    const char *json, *csv, *html, *baseline;
} BenchOptions;

typedef struct BenchRun {
    BenchOptions options;
    Sweep sweep;
    Baseline baseline;
    Render render;
    Bench bench;
} BenchRun;

/* Whatever can be refused without the scene is refused before it loads. */
static bool read_options(const CommandLine *line, BenchRun *run, Error *error) {
    BenchOptions *options = &run->options;
    *options = (BenchOptions){.render.quiet = line->quiet, .device = "auto", .runs = DEFAULT_RUNS};
    return command_line_apply(line, options, error) &&
           option_apply(render_option_find("device"), options->device, &options->render, error) &&
           sweep_from_lists(options->lists, &run->sweep, error) &&
           (!options->baseline || baseline_read(options->baseline, &run->baseline, error)) &&
           (!options->json || output_file_probe(options->json, error)) &&
           (!options->csv || output_file_probe(options->csv, error)) &&
           (!options->html || output_file_probe(options->html, error)) &&
           render_check_outputs(&options->render, error);
}

static bool open_scene(BenchRun *run, const char *path, Error *error) {
    run->options.render.schedule = sweep_widest(&run->sweep);
    return render_open(&run->render, path, &run->options.render, error);
}

static bool fit_standard_sweep(BenchRun *run, Budget budget, Error *error) {
    const size_t schedules = run->sweep.count;
    const Label whole = bench_job_label(&run->bench);
    if (!budget_fit(&run->bench, budget, &run->render.job, &run->sweep, error)) {
        return false;
    }
    const Label fitted = bench_job_label(&run->bench);
    if (!run->options.render.quiet &&
        (run->sweep.count < schedules || !label_equal(fitted, whole))) {
        (void)fprintf(
            stderr, "To stay under a minute: %zu of %zu schedules, on %s. Lists lift the limit.\n",
            run->sweep.count, schedules, fitted.text);
    }
    return true;
}

/* What the user set stays as it is. Against a baseline, the rest follows the baseline. */
static bool choose_standard_sweep(BenchRun *run, Error *error) {
    const RenderOptions *asked = &run->options.render;
    const Budget budget = {STANDARD_SWEEP_SECONDS, .may_lower_spp = asked->spp == 0,
                           .may_crop = asked->crop.width == 0 && asked->staging.width == 0};
    if (!sweep_standard(&run->render.device, &run->sweep, error)) {
        return false;
    }
    if (!run->baseline.root) {
        return fit_standard_sweep(run, budget, error);
    }
    if (budget.may_lower_spp) {
        baseline_take_spp(&run->baseline, &run->render.job);
    }
    if (budget.may_crop) {
        baseline_take_crop(&run->baseline, &run->render.job);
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

static bool report(const BenchRun *run, Error *error) {
    const BenchOptions *options = &run->options;
    if (!options->render.quiet) {
        bench_print_table(stdout, &run->bench);
    }
    return (!options->json || json_file_write(options->json, bench_json(&run->bench), error)) &&
           (!options->csv || write_report(options->csv, bench_print_csv, &run->bench, error)) &&
           (!options->html || write_report(options->html, bench_print_html, &run->bench, error));
}

static bool render_best(BenchRun *run, const FrameJob *job, Error *error) {
    RenderOptions *options = &run->render.options;
    if (options->outputs.count == 0 && !options->stats && !options->timeline) {
        return true;
    }
    options->schedule = run->bench.best->asked;
    run->render.job = *job;
    return render_frame(&run->render, error) && render_write(&run->render, error);
}

static bool measure(BenchRun *run, Error *error) {
    const FrameJob whole_job = run->render.job;
    const Baseline *baseline = &run->baseline;
    Bench *bench = &run->bench;
    *bench = (Bench){.render = &run->render, .version = TESSERA_VERSION, .runs = run->options.runs};
    return (run->sweep.count > 0 || choose_standard_sweep(run, error)) &&
           bench_configure(bench, &run->sweep, error) &&
           (!baseline->root || baseline_attach(baseline, bench, error)) &&
           bench_run(bench, error) && bench_rank(bench, error) && bench_diagnose(bench, error) &&
           report(run, error) && bench_check_images(bench, error) &&
           render_best(run, &whole_job, error) &&
           (!baseline->root || baseline_check(baseline, bench, error));
}

static bool run_bench(const CommandLine *line, Error *error) {
    BenchRun run = {0};
    const bool succeeded = read_options(line, &run, error) &&
                           open_scene(&run, line->operands[0], error) && measure(&run, error);
    bench_free(&run.bench);
    render_close(&run.render);
    json_decref(run.baseline.root);
    array_free(&run.sweep);
    return succeeded;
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
    {&render_image_options, FIELD(render)},
    {&render_staging_options, FIELD(render)},
    {&render_output_options, FIELD(render)},
};

const Command bench_command = {
    .name = "bench",
    .operands = "SCENE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Time a scene under many tile and stream schedules, and say which to use.",
    .details = "With no lists it times a standard sweep in under a minute, with fewer samples or "
               "a central crop if it must. -o, --stats and --timeline render the frame once more "
               "with the best schedule; without -o no image is written.",
    .example = "tessera bench scenes/cornell-box.pbrt --tile 64,256 --streams 1,4 --html "
               "out/bench.html",
    .groups = groups,
    .group_count = COUNT_OF(groups),
    .run = run_bench,
};
