#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/input_file.h"
#include "base/output_file.h"
#include "base/utf8.h"

enum {
    BOM_SIZE = 3,
    SIGNIFICANT_DIGITS = 9, /* Enough for any float to be read back exactly. */
};

json_t *json_file_parse(const char *name, const char *text, size_t size, Error *error) {
    const char *start = size >= BOM_SIZE ? text_skip_bom(text) : text;
    size -= (size_t)(start - text);
    if (size >= 2 && (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0)) {
        error_format(error, STATUS_BAD_INPUT, "%s: is UTF-16 text; save it as UTF-8", name);
        return NULL;
    }
    json_error_t failure;
    json_t *root = json_loadb(start, size, JSON_REJECT_DUPLICATES, &failure);
    if (!root) {
        error_format(error, STATUS_BAD_INPUT, "is not valid JSON: %s", failure.text);
        error_locate(error, (Place){name, failure.line});
    }
    return root;
}

json_t *json_file_read(const char *path, Error *error) {
    Bytes bytes;
    if (!input_file_read(path, &bytes, error)) {
        return NULL;
    }
    json_t *root = json_file_parse(path, bytes.data, bytes.size, error);
    free(bytes.data);
    return root;
}

bool json_print(FILE *stream, json_t *root, Error *error) {
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
    json_decref(root);
    if (!text) {
        return error_set(error, STATUS_SYSTEM, "out of memory");
    }
    (void)fprintf(stream, "%s\n", text);
    free(text);
    return true;
}

bool json_file_write(const char *path, json_t *root, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) {
        json_decref(root);
        return false;
    }
    if (!json_print(file.stream, root, error)) {
        output_file_discard(&file);
        return false;
    }
    return output_file_commit(&file, error);
}

json_t *json_text(const char *text) {
    char *valid = malloc(strlen(text) * strlen(UTF8_REPLACEMENT) + 1);
    if (!valid) {
        return NULL;
    }
    char *end = valid;
    while (*text) {
        const size_t length = utf8_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, UTF8_REPLACEMENT);
        text += length ? length : 1;
    }
    json_t *string = json_stringn(valid, (size_t)(end - valid));
    free(valid);
    return string;
}

json_t *json_figure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

void json_put(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

void json_list_add(json_t **array, json_t *value) {
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}
