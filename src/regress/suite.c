#include "regress/suite.h"

#include <limits.h>
#include <string.h>

#include "base/path.h"
#include "image/image_file.h"
#include "regress/choices.h"
#include "regress/suite_values.h"

enum {
    DEFAULT_RUNS = 8
};

static const char *const SUITE_KEYS[] = {"format",   "name",  "description",
                                         "defaults", "cases", NULL};
static const char *const DEFAULTS_KEYS[] = {"scene", "kind", "runs", "options", "tolerances", NULL};
static const char *const CASE_KEYS[] = {"name", "description", "scene",      "reference", "kind",
                                        "runs", "options",     "tolerances", NULL};
static const char *const TOLERANCE_KEYS[] = {"max-flip",         "max-region", "max-alpha",
                                             "false-alarm-rate", "max-bias",   "max-uncertainty",
                                             "max-discarded",    NULL};

static const Option kind_option = {"kind", "exact|perceptual|statistical", "", option_choice,
                                   .offset = offsetof(Case, kind)};
static const Option runs_option = {"runs",
                                   "N",
                                   "",
                                   option_int,
                                   offsetof(Case, runs),
                                   .minimum = CASE_MIN_RUNS,
                                   .maximum = CASE_MAX_RUNS};
static const Option discarded_option = {
    "max-discarded", "N", "", option_int, offsetof(Case, max_discarded), .maximum = INT_MAX};

static const Option gate_limits[] = {
    {"max-flip", "V", "The highest mean FLIP error that passes. Default: 0.05.", option_real,
     offsetof(Gate, max_flip), .maximum = 1},
    {"max-region", "V", "The same for the worst square of 8x8 pixels. Default: 0.1.", option_real,
     offsetof(Gate, max_region), .maximum = 1},
    {"max-alpha", "V", "The largest difference in alpha that passes, beyond rounding. Default: 0.",
     option_real, offsetof(Gate, max_alpha), .maximum = 1},
};
const OptionTable gate_options = OPTION_TABLE("Limits", gate_limits);

const char *case_kind_name(CaseKind kind) {
    static const char *const names[] = {"exact", "perceptual", "statistical"};
    return names[kind];
}

static bool refuse_for_kind(const char *key, CaseKind kind, Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "\"%s\" has no effect on a case whose kind is %s",
                     key, case_kind_name(kind));
}

static bool read_tolerance(Suite *suite, const char *key, json_t *value, Case *test, Error *error) {
    const Option *perceptual = option_find(&gate_options, key);
    const Option *statistical = option_find(&bias_options, key);
    return perceptual    ? suite_apply(suite, perceptual, value, &test->gate, error)
           : statistical ? suite_apply(suite, statistical, value, &test->bias, error)
                         : suite_apply(suite, &discarded_option, value, test, error);
}

/* What the defaults and a case can both say, but for the scene and the render options. */
static bool read_settings(Suite *suite, json_t *object, Case *test, Error *error) {
    json_t *kind = json_object_get(object, "kind");
    json_t *runs = json_object_get(object, "runs");
    json_t *tolerances = NULL;
    if ((kind && !suite_apply(suite, &kind_option, kind, test, error)) ||
        (runs && !suite_apply(suite, &runs_option, runs, test, error)) ||
        !suite_get_object(object, "tolerances", &tolerances, error) ||
        !suite_check_keys(tolerances, TOLERANCE_KEYS, error)) {
        return false;
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(tolerances, key, value) {
        if (!read_tolerance(suite, key, value, test, error)) {
            return false;
        }
    }
    return true;
}

/* The defaults serve cases of every kind. What a case says itself must apply to it. */
static bool check_fits_kind(json_t *object, const Case *test, Error *error) {
    const bool statistical = test->kind == CASE_STATISTICAL;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(object, "tolerances"), key, value) {
        if ((option_find(&gate_options, key) && test->kind != CASE_PERCEPTUAL) ||
            (option_find(&bias_options, key) && !statistical)) {
            return refuse_for_kind(key, test->kind, error);
        }
    }
    if (!statistical) {
        return !json_object_get(object, "runs") || refuse_for_kind("runs", test->kind, error);
    }
    return test->options.frame.no_denoise ||
           !json_object_get(json_object_get(object, "options"), "denoise") ||
           error_set(
               error, STATUS_BAD_INPUT,
               "a statistical case tests the raw image; use a perceptual one for \"denoise\"");
}

static bool apply_options(Suite *suite, json_t *options, JobOptions *target, Error *error) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(options, key, value) {
        const Option *option = job_option_find(key);
        if (!option) {
            return error_set(error, STATUS_BAD_INPUT,
                             "unknown option \"%s\"; a case takes the image, camera, device and "
                             "schedule options of 'tessera render --help', without the dashes",
                             key);
        }
        if (!suite_apply(suite, option, value, target, error)) {
            return false;
        }
    }
    return true;
}

/* Merged as JSON first, so that a case can turn off a flag that the defaults set. */
static bool read_options(Suite *suite, json_t *const layers[], size_t count, JobOptions *target,
                         Error *error) {
    json_t *merged = json_object();
    bool ok = merged != NULL;
    for (size_t i = 0; ok && i < count; ++i) {
        ok = !layers[i] || json_object_update(merged, layers[i]) == 0;
    }
    ok = ok ? apply_options(suite, merged, target, error)
            : error_set(error, STATUS_SYSTEM, "out of memory");
    json_decref(merged);
    return ok &&
           ((target->sequence.views == TESSERA_VIEWS_ONE &&
             target->sequence.times == TESSERA_TIMES_ONE) ||
            error_set(error, STATUS_BAD_INPUT,
                      "a case is one frame, so it takes no \"views\", and one \"time\" at most"));
}

static bool read_path(Suite *suite, json_t *object, const char *key, const char **path,
                      Error *error) {
    const char *name = NULL;
    if (!suite_get_text(object, key, &name, error)) {
        return false;
    }
    *path = suite_keep(suite, path_beside(suite->path, name, error), error);
    return *path != NULL;
}

static bool check_reference_format(const Case *test, Error *error) {
    const ImageFormat format = image_format_of(test->reference);
    if (test->kind == CASE_STATISTICAL && format != IMAGE_FORMAT_EXR) {
        return error_set(
            error, STATUS_BAD_INPUT,
            "a statistical \"reference\" holds variance too, so it must end with .exr");
    }
    const JobOptions *options = &test->options;
    const char *alpha = options->frame.transparent      ? "transparent"
                        : options->frame.has_background ? "background"
                        : options->shadow               ? "shadow"
                                                        : NULL;
    if (alpha && format == IMAGE_FORMAT_PFM) {
        return error_set(error, STATUS_BAD_INPUT,
                         "a .pfm \"reference\" cannot hold the alpha of \"%s\"", alpha);
    }
    return format == IMAGE_FORMAT_EXR || format == IMAGE_FORMAT_PNG || format == IMAGE_FORMAT_PFM ||
           error_set(error, STATUS_BAD_INPUT, "\"reference\" must end with .exr, .png or .pfm");
}

/* Finds the reference's owner among the cases before `test`. */
static bool relate_to_earlier(const Suite *suite, Case *test, Error *error) {
    test->owner = suite->cases.count;
    for (size_t i = 0; i < suite->cases.count; ++i) {
        const Case *earlier = &suite->cases.items[i];
        if (strcmp(earlier->name, test->name) == 0) {
            return error_set(error, STATUS_BAD_INPUT, "case %zu has the same name", i + 1);
        }
        if (strcmp(earlier->reference, test->reference) != 0) {
            continue;
        }
        if ((earlier->kind == CASE_STATISTICAL) != (test->kind == CASE_STATISTICAL)) {
            return error_set(error, STATUS_BAD_INPUT,
                             "a statistical case can share a reference only with its own kind, "
                             "and case %zu names this one too",
                             i + 1);
        }
        test->owner = earlier->owner;
    }
    return true;
}

typedef struct Defaults {
    Case settings;
    json_t *object, *options, *overrides;
} Defaults;

static bool read_case(Suite *suite, json_t *object, const Defaults *defaults, Error *error) {
    if (!json_is_object(object)) {
        return error_set(error, STATUS_BAD_INPUT, "must be an object, in braces");
    }
    Case test = defaults->settings;
    json_t *layers[] = {defaults->options, defaults->overrides, NULL};
    json_t *scene_source = json_object_get(object, "scene") ? object : defaults->object;
    if (!suite_check_keys(object, CASE_KEYS, error) ||
        !suite_get_text(object, "name", &test.name, error) ||
        !read_path(suite, scene_source, "scene", &test.scene, error) ||
        !read_path(suite, object, "reference", &test.reference, error) ||
        !(test.choices = suite_keep(suite, choices_path(test.reference, error), error)) ||
        !read_settings(suite, object, &test, error) ||
        !suite_get_object(object, "options", &layers[2], error) ||
        !read_options(suite, layers, COUNT_OF(layers), &test.options, error) ||
        !check_fits_kind(object, &test, error) || !check_reference_format(&test, error) ||
        !relate_to_earlier(suite, &test, error)) {
        return false;
    }
    test.gate.exact = test.kind == CASE_EXACT;
    test.options.frame.no_denoise |= test.kind == CASE_STATISTICAL;
    test.options.quiet = true;
    test.name = suite_keep(suite, string_format(error, "%s", test.name), error);
    return test.name && array_push(&suite->cases, test, error);
}

static bool read_defaults(Suite *suite, Defaults *defaults, Error *error) {
    JobOptions unused = {0}; /* Parsed here so that a mistake is not blamed on a case. */
    return (suite_check_keys(defaults->object, DEFAULTS_KEYS, error) &&
            read_settings(suite, defaults->object, &defaults->settings, error) &&
            suite_get_object(defaults->object, "options", &defaults->options, error) &&
            apply_options(suite, defaults->options, &unused, error)) ||
           error_wrap(error, ((Place){"\"defaults\"", 0}));
}

static bool blame_case(size_t index, json_t *object, Error *error) {
    const Error cause = *error;
    const char *name = json_string_value(json_object_get(object, "name"));
    return name ? error_set(error, cause.status, "case %zu (%.80s): %s", index + 1, name,
                            cause.message)
                : error_set(error, cause.status, "case %zu: %s", index + 1, cause.message);
}

static bool read_cases(Suite *suite, json_t *cases, const Defaults *defaults, Error *error) {
    const size_t count = json_array_size(cases);
    if (count == 0) {
        return error_set(error, STATUS_BAD_INPUT,
                         "has no cases; \"cases\" must be a list of at least one");
    }
    if (count > SUITE_MAX_CASES) {
        return error_set(error, STATUS_BAD_INPUT, "has %zu cases; the limit is %d", count,
                         SUITE_MAX_CASES);
    }
    for (size_t i = 0; i < count; ++i) {
        if (!read_case(suite, json_array_get(cases, i), defaults, error)) {
            return blame_case(i, json_array_get(cases, i), error);
        }
    }
    return true;
}

static bool check_format(json_t *root, Error *error) {
    json_t *format = json_object_get(root, "format");
    if (!json_is_number(format)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "is not a suite, which is an object with \"format\": 1, as a number");
    }
    return json_number_value(format) == 1 ||
           error_set(error, STATUS_BAD_INPUT, "has format %g, and this tessera reads format 1",
                     json_number_value(format));
}

static bool read_name(Suite *suite, json_t *root, Error *error) {
    const char *name = path_name(suite->path);
    size_t length = strlen(name) - (path_has_suffix(name, ".json") ? strlen(".json") : 0);
    if (json_object_get(root, "name")) {
        if (!suite_get_text(root, "name", &name, error)) {
            return false;
        }
        length = strlen(name);
    }
    suite->name = suite_keep(suite, string_format(error, "%.*s", (int)length, name), error);
    return suite->name != NULL;
}

/* Releases `root`, which is NULL if it could not be parsed. */
static bool read_root(const char *path, json_t *root, json_t *overrides, Suite *suite,
                      Error *error) {
    *suite = (Suite){.path = path};
    if (!root) {
        return false;
    }
    Defaults defaults = {
        .settings = {.kind = CASE_PERCEPTUAL,
                     .gate = gate_defaults,
                     .bias = bias_defaults,
                     .runs = DEFAULT_RUNS},
        .overrides = overrides,
    };
    const bool ok = check_format(root, error) && suite_check_keys(root, SUITE_KEYS, error) &&
                    read_name(suite, root, error) &&
                    suite_get_object(root, "defaults", &defaults.object, error) &&
                    read_defaults(suite, &defaults, error) &&
                    read_cases(suite, json_object_get(root, "cases"), &defaults, error);
    json_decref(root);
    return ok || error_wrap(error, ((Place){path, 0}));
}

bool suite_read(const char *path, json_t *overrides, Suite *suite, Error *error) {
    return read_root(path, json_file_read(path, error), overrides, suite, error);
}

bool suite_parse(const char *path, const char *text, size_t size, json_t *overrides, Suite *suite,
                 Error *error) {
    return read_root(path, json_file_parse(path, text, size, error), overrides, suite, error);
}

void suite_free(Suite *suite) {
    for (size_t i = 0; i < suite->strings.count; ++i) {
        free(suite->strings.items[i]);
    }
    array_free(&suite->strings);
    array_free(&suite->cases);
}
