#include <sys/stat.h>

#include "base/output_file.h"
#include "base/output_guard.h"
#include "cli/commands.h"
#include "cli/compare_folders.h"
#include "cli/compare_report.h"
#include "regress/suite.h"

typedef struct CompareOptions {
    Gate gate;
    TesseraRange range;
    const char *layer, *heat_map, *json;
} CompareOptions;

static bool guard_outputs(const TesseraCompareDesc *desc, const char *json, Error *error) {
    OutputGuard guard = {0};
    const bool ok = output_guard_add_input(&guard, desc->image_path, error) &&
                    output_guard_add_input(&guard, desc->reference_path, error) &&
                    output_guard_add_output(&guard, desc->heat_map_path, error) &&
                    output_guard_add_output(&guard, json, error) &&
                    (!json || output_file_probe(json, error));
    output_guard_free(&guard);
    return ok;
}

static bool report(const TesseraCompareDesc *desc, const TesseraComparisonInfo *info,
                   const char *json, bool quiet, Error *error) {
    if (json && !json_file_write(json, compare_report_json(desc, info, info->cause), error)) {
        return false;
    }
    if (!quiet) {
        compare_report_print(info, stdout);
    }
    if (!quiet && info->passed) {
        printf("%s matches %s\n", desc->image_path, desc->reference_path);
    }
    return info->passed || error_set(error, STATUS_DIFFERENT, "%s: differs from %s: %s",
                                     desc->image_path, desc->reference_path, info->cause);
}

static bool compare_files(TesseraContext *context, const TesseraCompareDesc *desc, const char *json,
                          bool quiet, Error *error) {
    TesseraComparison *comparison =
        guard_outputs(desc, json, error) ? compare_pair(context, desc, error) : NULL;
    const bool ok =
        comparison && report(desc, tessera_comparison_info(comparison), json, quiet, error);
    tessera_comparison_release(comparison);
    return ok;
}

static bool names_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool run(const CommandLine *line, Error *error) {
    CompareOptions options = {.gate = gate_defaults};
    if (!command_line_apply(line, &options, error)) {
        return false;
    }
    const TesseraCompareDesc desc = {
        .size = sizeof desc,
        .image_path = line->operands[0],
        .reference_path = line->operands[1],
        .layer = options.layer,
        .range = options.range,
        .exact = options.gate.exact,
        .has_max_flip = true,
        .has_max_region = true,
        .max_flip = options.gate.max_flip,
        .max_region = options.gate.max_region,
        .max_alpha = options.gate.max_alpha,
        .heat_map_path = options.heat_map,
    };
    const bool are_folders = names_folder(desc.image_path);
    if (are_folders != names_folder(desc.reference_path)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is a folder, and %s is not; compare two images or two folders",
                         line->operands[!are_folders], line->operands[are_folders]);
    }
    const TesseraContextDesc host = {sizeof host, .device = TESSERA_DEVICE_CPU,
                                     .likely_no_denoise = true};
    TesseraContext *context = tessera_context_create(&host, error);
    const bool ok = context && (are_folders ? compare_folders : compare_files)(
                                   context, &desc, options.json, line->quiet, error);
    tessera_context_release(context);
    return ok;
}

static const Option comparison[] = {
    {"exact", NULL,
     "Demand equal bits in every pixel, and in every channel that two EXR files share.",
     option_flag, .offset = offsetof(CompareOptions, gate.exact)},
    {"layer", "NAME", "Compare this layer, part or channel of EXR files. Default: the picture.",
     option_text, .offset = offsetof(CompareOptions, layer)},
    {"range", "auto|low|high",
     "low clamps to what a screen shows, and uses LDR-FLIP. auto, the default, is high if "
     "both images hold floats.",
     option_choice, .offset = offsetof(CompareOptions, range)},
    {"heatmap", "FILE",
     "Write each pixel's error: as colours to .png, or numbers to .exr or .pfm. For folders, it "
     "names a folder.",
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
    .details = "Each image is PNG, JPEG, EXR, PFM, NPY or a texture's format. Two folders are "
               "compared image by image. The exit status is 1 if the FLIP error is too high over "
               "the frame or in its worst region, or for a NaN, an infinity, another size, another "
               "alpha or an image that one folder lacks.",
    .example = "tessera compare new.exr reference.exr --heatmap out/difference.png",
    .groups = groups,
    .group_count = COUNT_OF(groups),
    .run = run,
};
