#include "cli/batch_command.h"

#include <limits.h>
#include <math.h>

#include "batch/recipe.h"
#include "batch/worker.h"
#include "cli/commands.h"
#include "client/frame_files.h"

#define FIELD(name) offsetof(BatchOptions, name)
#define DEFAULT_TIMEOUT 300.0

static bool parse_formats(const Option *option, const char *text, void *field, Error *error) {
    static const char *const patterns[] = {"{frame}.png", "{frame}.jpg", "{frame}.exr",
                                           "{frame}.pfm"};
    (void)option;
    uint32_t chosen = 0;
    if (!option_read_set("png|jpg|exr|pfm", text, &chosen, error)) {
        return false;
    }
    ImageNames *images = field;
    *images = (ImageNames){0};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (chosen >> i & 1) {
            images->patterns[images->count++] = patterns[i];
        }
    }
    return true;
}

static bool parse_shard(const Option *option, const char *text, void *field, Error *error) {
    double numbers[2];
    if (!option_read_numbers(option, text, "/", true, numbers, 2) || numbers[0] >= numbers[1]) {
        return error_set(error, STATUS_BAD_INPUT,
                         "expected I/N with I from 0 to N - 1, such as 0/8");
    }
    *(Shard *)field = (Shard){(size_t)numbers[0], (size_t)numbers[1]};
    return true;
}

static const Option batch_rows[] = {
    {"out", "DIR", "The folder for pictures, report.jsonl and index.html. Required.", option_text,
     .offset = FIELD(out)},
    {"overwrite", NULL, "Render again the scenes that were finished with other options.",
     option_flag, .offset = FIELD(overwrite)},
    {"shard", "I/N", "Take every Nth scene, from I = 0. Shards may share DIR.", parse_shard,
     FIELD(shard), .maximum = INT_MAX},
    {"timeout", "SECONDS",
     "Fail a scene that takes this long to load, or to give its next frame. Default: 300.",
     option_real, FIELD(timeout), .minimum = 0.1, .maximum = INFINITY},
    {"memory-limit", "GIB",
     "Fail a scene that takes more host memory. Default: three quarters of the machine's.",
     option_real, FIELD(memory_limit_gib), .minimum = 0.01, .maximum = INFINITY},
};
static const OptionTable batch_options = OPTION_TABLE("Batch", batch_rows);

static const Option frame_rows[] = {
    {"format", "LIST", "Any of png, jpg, exr and pfm. Default: png.", parse_formats,
     .offset = offsetof(JobOptions, images)},
    {"time-limit", "SECONDS", "Stop sampling each frame after this long, with a whole image.",
     option_real, offsetof(JobOptions, frame.time_limit), .minimum = 0.001, .maximum = INFINITY},
};
static const OptionTable frame_options = OPTION_TABLE("Each frame", frame_rows);

/* Those that show in the files. */
static const OptionTable *const recipe_tables[] = {
    &frame_options,        &job_image_options,  &job_staging_options,
    &job_sequence_options, &job_format_options, NULL,
};

static bool read_options(const CommandLine *line, BatchOptions *options, Error *error) {
    *options = (BatchOptions){
        .job = {.quiet = line->quiet, .many_scenes = true, .confinement = CONFINEMENT_ON},
        .words = line->words,
        .inputs = line->operands,
        .input_count = line->operand_count,
        .shard = {0, 1},
        .timeout = DEFAULT_TIMEOUT,
    };
    if (!option_apply(&frame_rows[0], "png", &options->job, error) ||
        !command_line_apply(line, options, error)) {
        return false;
    }
    if (!options->out) {
        return error_set(error, STATUS_BAD_INPUT, "batch needs --out DIR; for example: %s",
                         batch_command.example);
    }
    return job_options_link(&options->job, error) &&
           frame_files_check_formats(&options->job, error);
}

static bool read_recipe(const CommandLine *line, Recipe *recipe, Error *error) {
    bool is_read = recipe_add(recipe, &frame_rows[0], "png", error);
    for (size_t i = 0; is_read && i < line->settings.count; i++) {
        is_read =
            recipe_add(recipe, line->settings.items[i].option, line->settings.items[i].text, error);
    }
    return is_read && recipe_seal(recipe, error);
}

bool batch_command_run(const CommandLine *line, const BatchPeers *peers, bool *has_run_through,
                       Error *error) {
    static BatchOptions options; /* A worker's renderer outlasts this call. */
    Recipe recipe = {.tables = recipe_tables};
    bool succeeded = read_options(line, &options, error);
    if (succeeded && batch_is_worker()) {
        return batch_work(&options, error);
    }
    succeeded = succeeded && read_recipe(line, &recipe, error) &&
                batch_run(&options, &recipe, peers, has_run_through, error);
    recipe_free(&recipe);
    return succeeded;
}

static bool run_alone(const CommandLine *line, Error *error) {
    bool has_run_through = false;
    return batch_command_run(line, &(BatchPeers){.ranks = 1}, &has_run_through, error);
}

static const OptionGroup groups[] = {
    {&batch_options, 0},
    {&frame_options, FIELD(job)},
    {&job_sequence_options, FIELD(job)},
    {&job_image_options, FIELD(job)},
    {&job_staging_options, FIELD(job)},
    {&job_format_options, FIELD(job)},
    {&job_reading_options, FIELD(job)},
    {&job_report_options, FIELD(job)},
    {&job_device_options, FIELD(job)},
    {&job_schedule_options, FIELD(job)},
};

const Command batch_command = {
    .name = "batch",
    .operands = "INPUT... --out DIR",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .summary = "Render many scenes, each into a folder of its own.",
    .details = "An INPUT is a scene, a folder that is searched for scenes, or @FILE with one path "
               "a line. A bad scene never stops the others, and the same command goes on where an "
               "earlier one stopped.",
    .example = "tessera batch models --out views --views sphere:24 --normalize --transparent",
    .groups = groups,
    .group_count = COUNT_OF(groups),
    .needs_no_workers = true,
    .run = run_alone,
};
