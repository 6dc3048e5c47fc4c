#include "regress/suite_values.h"

#include <string.h>

#include "base/path.h"

#define BUILT_IN_ENVIRONMENT "studio" /* The one value of a FILE option that is no path. */

const char *suite_keep(Suite *suite, char *text, Error *error) {
    if (text && !array_push(&suite->strings, text, error)) {
        free(text);
        return NULL;
    }
    return text;
}

static bool refuse_key(const char *key, const char *const *known, Error *error) {
    error_format(error, STATUS_BAD_INPUT, "unknown key \"%s\"; the keys here are %s", key, *known);
    while (*++known) {
        const Error so_far = *error;
        error_format(error, STATUS_BAD_INPUT, "%s, %s", so_far.message, *known);
    }
    return false;
}

bool suite_check_keys(json_t *object, const char *const *known, Error *error) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        const char *const *match = known;
        while (*match && strcmp(*match, key) != 0) {
            ++match;
        }
        if (!*match) {
            return refuse_key(key, known, error);
        }
    }
    return true;
}

bool suite_get_object(json_t *parent, const char *key, json_t **object, Error *error) {
    *object = json_object_get(parent, key);
    return !*object || json_is_object(*object) ||
           error_set(error, STATUS_BAD_INPUT, "\"%s\" must be an object, in braces", key);
}

bool suite_get_text(json_t *parent, const char *key, const char **text, Error *error) {
    *text = json_string_value(json_object_get(parent, key));
    return (*text && **text) ||
           error_set(error, STATUS_BAD_INPUT, "needs \"%s\", as a string that is not empty", key);
}

static char *text_of(const Suite *suite, const Option *option, json_t *value, Error *error) {
    if (json_is_number(value)) {
        return string_format(error, "%.15g", json_number_value(value));
    }
    const char *text = json_string_value(value);
    const bool is_path =
        strcmp(option->value, "FILE") == 0 && strcmp(text, BUILT_IN_ENVIRONMENT) != 0;
    return is_path ? path_beside(suite->path, text, error) : string_format(error, "%s", text);
}

bool suite_apply(Suite *suite, const Option *option, json_t *value, void *target, Error *error) {
    if (json_is_null(value)) {
        return true;
    }
    if (!option->value) {
        return json_is_boolean(value)
                   ? json_is_false(value) || option_apply(option, NULL, target, error)
                   : error_set(error, STATUS_BAD_INPUT, "\"%s\" must be true or false",
                               option->name);
    }
    if (!json_is_number(value) && !json_is_string(value)) {
        return error_set(error, STATUS_BAD_INPUT, "\"%s\" must be a string or a number: %s",
                         option->name, option->value);
    }
    const char *text = suite_keep(suite, text_of(suite, option, value, error), error);
    if (!text) {
        return false;
    }
    Error cause;
    return option->parse(option, text, (char *)target + option->offset, &cause) ||
           error_set(error, cause.status, "\"%s\" is '%s': %s", option->name, text, cause.message);
}
