#include "base/json.h"
#include "base/output_file.h"
#include "base/same_file.h"
#include "cli/commands.h"
#include "image/difference_output.h"
#include "image/gate.h"
#include "image/heat_map.h"
#include "image/image_file.h"
#include "regress/suite.h"

typedef struct CompareOptions {
    Gate gate;
    Range range;
    const char *heat_map, *json;
} CompareOptions;

static bool measure_files(const CommandLine *line, Range range, Difference *difference,
                          Error *error) {
    StoredImage image = {0};
    StoredImage reference = {0};
    const bool ok = stored_image_read(line->operands[0], &image, error) &&
                    stored_image_read(line->operands[1], &reference, error) &&
                    difference_measure(&image, &reference, range, difference, error);
    free(image.values);
    free(reference.values);
    return ok;
}

/* `cause` is NULL for a pass. */
static json_t *result_json(const CommandLine *line, const Gate *gate, const Difference *difference,
                           const char *cause) {
    json_t *root = json_pack("{si sb}", "format", 1, "passed", !cause);
    json_put(&root, "cause", cause ? json_text(cause) : json_null());
    json_put(&root, "image", json_text(line->operands[0]));
    json_put(&root, "reference", json_text(line->operands[1]));
    json_put(&root, "limits",
             json_pack("{sf sf sf sb}", "max_flip", gate->max_flip, "max_region", gate->max_region,
                       "max_alpha", gate->max_alpha, "exact", gate->exact));
    difference_put_json(&root, difference);
    return root;
}

static bool judge(const CommandLine *line, const CompareOptions *options,
                  const Difference *difference, Error *error) {
    Error cause;
    const bool passed = gate_check(&options->gate, difference, &cause);
    const bool measured = difference_sizes_match(difference);
    if (options->heat_map && measured &&
        !heat_map_write(options->heat_map, &difference->map, error)) {
        return false;
    }
    if (options->json &&
        !json_file_write(
            options->json,
            result_json(line, &options->gate, difference, passed ? NULL : cause.message), error)) {
        return false;
    }
    if (!line->quiet && measured) {
        difference_print(difference, stdout);
    }
    if (!line->quiet && passed) {
        printf("%s matches %s\n", line->operands[0], line->operands[1]);
    }
    return passed || error_set(error, STATUS_DIFFERENT, "%s: differs from %s: %s",
                               line->operands[0], line->operands[1], cause.message);
}

/* An output replaces its file, which must not be one of the images under test. */
static bool check_is_no_input(const CommandLine *line, const char *output, Error *error) {
    return (!same_file(output, line->operands[0]) && !same_file(output, line->operands[1])) ||
           error_set(error, STATUS_BAD_INPUT, "%s: is being compared; name another output", output);
}

static bool check_outputs(const CommandLine *line, const CompareOptions *options, Error *error) {
    return (!options->heat_map || (check_is_no_input(line, options->heat_map, error) &&
                                   image_file_probe(options->heat_map, error))) &&
           (!options->json || (check_is_no_input(line, options->json, error) &&
                               output_file_probe(options->json, error)));
}

static bool run(const CommandLine *line, Error *error) {
    CompareOptions options = {.gate = gate_defaults};
    Difference difference = {0};
    const bool ok = command_line_apply(line, &options, error) &&
                    check_outputs(line, &options, error) &&
                    measure_files(line, options.range, &difference, error) &&
                    judge(line, &options, &difference, error);
    difference_free(&difference);
    return ok;
}

static const Option comparison[] = {
    {"exact", NULL, "Demand equal bits in every pixel.", option_flag,
     .offset = offsetof(CompareOptions, gate.exact)},
    {"range", "auto|low|high",
     "low clamps to what a screen shows, and uses LDR-FLIP. auto, the default, is high unless "
     "either image is a PNG.",
     option_choice, .offset = offsetof(CompareOptions, range)},
    {"heatmap", "FILE", "Write each pixel's error: as colours to .png, or numbers to .exr or .pfm.",
     option_text, .offset = offsetof(CompareOptions, heat_map)},
    {"json", "FILE", "Write the verdict and the figures as JSON.", option_text,
     .offset = offsetof(CompareOptions, json)},
};
static const OptionTable comparison_options = OPTION_TABLE("Comparison", comparison);

static const OptionGroup groups[] = {
    {&comparison_options, 0},
    {&gate_options, offsetof(CompareOptions, gate)},
};

const Command compare_command = {
    .name = "compare",
    .operands = "IMAGE REFERENCE",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Measure how two images differ, and fail if it shows.",
    .details = "Each image is PNG, EXR or PFM. The exit status is 1 if the FLIP error is too high "
               "over the frame or in its worst region, or for a NaN, an infinity, another size or "
               "another alpha.",
    .example = "tessera compare new.exr reference.exr --heatmap out/difference.png",
    .groups = groups,
    .group_count = COUNT_OF(groups),
    .run = run,
};
