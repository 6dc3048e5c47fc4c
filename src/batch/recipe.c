#include "batch/recipe.h"

#include <inttypes.h>
#include <string.h>

#include "base/digest.h"
#include "base/input_file.h"

/* Options as bytes, padding and all. */
typedef union ParsedOptions {
    unsigned char bytes[sizeof(JobOptions)];
    JobOptions options;
} ParsedOptions;

static const Option *find_option(const Recipe *recipe, const char *name) {
    const Option *option = NULL;
    for (const OptionTable *const *table = recipe->tables; *table && !option; table++) {
        option = option_find(*table, name);
    }
    return option;
}

/* What one option does to the defaults. */
static bool parse_alone(const Option *option, const char *text, ParsedOptions *parsed) {
    Error unused;
    memset(parsed, 0, sizeof *parsed);
    return option_apply(option, text, &parsed->options, &unused);
}

static json_t *digest_of_file(const char *path, Error *error) {
    Bytes bytes;
    if (!input_file_read(path, &bytes, error)) {
        return NULL;
    }
    json_t *digest = json_sprintf("file %016" PRIx64, digest_add(0, bytes.data, bytes.size));
    free(bytes.data);
    return digest;
}

bool recipe_add(Recipe *recipe, const Option *option, const char *text, Error *error) {
    static const ParsedOptions defaults;
    ParsedOptions parsed;
    if (find_option(recipe, option->name) != option || !parse_alone(option, text, &parsed)) {
        return true;
    }
    if (!recipe->options) {
        recipe->options = json_object();
    }
    if (memcmp(parsed.bytes, defaults.bytes, sizeof parsed.bytes) == 0) {
        (void)json_object_del(recipe->options, option->name);
        return true;
    }
    error_format(error, STATUS_SYSTEM, "out of memory");
    const bool is_file =
        job_environment_file(&parsed.options) || parsed.options.sequence.poses_path;
    json_put(&recipe->options, option->name,
             is_file ? digest_of_file(text, error) : json_text(text ? text : ""));
    return recipe->options != NULL;
}

bool recipe_seal(Recipe *recipe, Error *error) {
    recipe->text = json_dumps(recipe->options, JSON_SORT_KEYS | JSON_COMPACT);
    return recipe->text || error_set(error, STATUS_SYSTEM, "out of memory");
}

void recipe_free(Recipe *recipe) {
    json_decref(recipe->options);
    free(recipe->text);
}

static bool mean_the_same(const Option *option, const char *one, const char *other) {
    ParsedOptions a, b;
    return one && other &&
           (strcmp(one, other) == 0 ||
            (option && parse_alone(option, one, &a) && parse_alone(option, other, &b) &&
             memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0));
}

const char *recipe_difference(const Recipe *recipe, json_t *stored) {
    json_t *const sides[] = {recipe->options, stored};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach(sides[side], name, value) {
            if (!mean_the_same(find_option(recipe, name), json_string_value(value),
                               json_string_value(json_object_get(sides[1 - side], name)))) {
                return name;
            }
        }
    }
    return NULL;
}
