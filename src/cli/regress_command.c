#include "cli/commands.h"
#include "regress/regress.h"

typedef struct CommandOptions {
    RegressOptions regress;
    JobOptions render; /* Only to check them: the suite takes them as text. */
} CommandOptions;

/* The render options that were typed, as a suite would spell them. All of them take a value. */
static json_t *typed_render_options(const CommandLine *line, Error *error) {
    json_t *typed = json_object();
    for (size_t i = 0; i < line->settings.count; ++i) {
        const Setting *setting = &line->settings.items[i];
        if (setting->group_offset == offsetof(CommandOptions, render)) {
            json_put(&typed, setting->option->name, json_text(setting->text));
        }
    }
    if (!typed) {
        error_format(error, STATUS_SYSTEM, "out of memory");
    }
    return typed;
}

static bool run(const CommandLine *line, Error *error) {
    CommandOptions options = {.regress.quiet = line->quiet};
    if (!command_line_apply(line, &options, error)) {
        return false;
    }
    json_t *overrides = typed_render_options(line, error);
    Suite suite = {0};
    const bool ok = overrides && suite_read(line->operands[0], overrides, &suite, error) &&
                    regress_run(&suite, &options.regress, error);
    suite_free(&suite);
    json_decref(overrides);
    return ok;
}

static const Option suite_rows[] = {
    {"update", NULL, "Make the references, and replace the old ones once all have rendered.",
     option_flag, .offset = offsetof(RegressOptions, update)},
    {"filter", "TEXT", "Only the cases whose names contain TEXT, in any letter case.", option_text,
     .offset = offsetof(RegressOptions, filter)},
    {"case", "NAME", "Only the case of this name.", option_text,
     .offset = offsetof(RegressOptions, name)},
    {"report", "DIR", "Write DIR/index.html, with the new, reference and difference images.",
     option_text, .offset = offsetof(RegressOptions, report_folder)},
    {"junit", "FILE", "Write the results as JUnit XML.", option_text,
     .offset = offsetof(RegressOptions, junit)},
};
static const OptionTable suite_options = OPTION_TABLE("Suite", suite_rows);

static const OptionGroup groups[] = {
    {&suite_options, offsetof(CommandOptions, regress)},
    {&job_device_options, offsetof(CommandOptions, render)},
    {&job_schedule_options, offsetof(CommandOptions, render)},
};

const Command regress_command = {
    .name = "regress",
    .operands = "SUITE.json",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Render a suite of cases, and test each against its reference.",
    .details =
        "A suite is {\"format\": 1, \"cases\": [{\"name\": \"box\", \"scene\": \"box.pbrt\", "
        "\"reference\": \"box.exr\", \"kind\": \"statistical\", \"options\": {\"spp\": 16}}]}. "
        "A kind is exact, perceptual or statistical; exact references hold on one kind of "
        "device only. Device and schedule options here override the suite's defaults, but "
        "not a case's own.",
    .example = "tessera regress tests/regress/suite.json --report out/report",
    .groups = groups,
    .group_count = COUNT_OF(groups),
    .run = run,
};
