#include "regress/choices.h"

#include <errno.h>
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"

char *choices_path(const char *reference, Error *error) {
    return string_format(error, "%s.chosen.json", reference);
}

/* `value` is NULL if the file lacks it. */
static bool read_number(const json_t *value, bool *is_given, double *number) {
    *is_given = value != NULL;
    *number = json_number_value(value);
    return !value || json_is_number(value);
}

static bool read_values(const json_t *root, Choices *choices) {
    const json_t *look_at = json_object_get(root, "look_at");
    bool ok = json_number_value(json_object_get(root, "format")) == 1 &&
              read_number(json_object_get(root, "exposure"), &choices->has_exposure,
                          &choices->exposure) &&
              read_number(json_object_get(root, "environment_scale"),
                          &choices->has_environment_scale, &choices->environment_scale) &&
              (!look_at || json_array_size(look_at) == COUNT_OF(choices->look_at));
    for (size_t i = 0; ok && look_at && i < COUNT_OF(choices->look_at); ++i) {
        ok = read_number(json_array_get(look_at, i), &choices->has_look_at, &choices->look_at[i]);
    }
    return ok;
}

bool choices_read(const char *path, Choices *choices, Error *error) {
    *choices = (Choices){0};
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        return true;
    }
    json_t *root = json_file_read(path, error);
    const bool ok =
        root && (read_values(root, choices) ||
                 error_at(error, ((Place){path, 0}), "is damaged, or of a format later than 1"));
    json_decref(root);
    return ok;
}

bool choices_write(const char *path, const Choices *choices, Error *error) {
    json_t *root = json_pack("{si}", "format", 1);
    if (choices->has_exposure) {
        json_put(&root, "exposure", json_real(choices->exposure));
    }
    if (choices->has_look_at) {
        json_t *numbers = json_array();
        for (size_t i = 0; i < COUNT_OF(choices->look_at); ++i) {
            json_list_add(&numbers, json_real(choices->look_at[i]));
        }
        json_put(&root, "look_at", numbers);
    }
    if (choices->has_environment_scale) {
        json_put(&root, "environment_scale", json_real(choices->environment_scale));
    }
    return json_file_write(path, root, error);
}
