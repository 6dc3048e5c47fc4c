#include "base/json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/utf8.h"

enum {
    BOM_SIZE = 3,
    ESCAPE_SIZE = 6, /* \uXXXX */
    DEEPEST_NESTING = 1000,
    SIGNIFICANT_DIGITS = 9, /* Enough for any float to be read back exactly. */
};

static json_t *text_parse(const char *name, const char *text, size_t size, size_t flags,
                          Error *error) {
    const char *start = size >= BOM_SIZE ? text_skip_bom(text) : text;
    size -= (size_t)(start - text);
    if (size >= 2 && (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0)) {
        error_format(error, STATUS_BAD_INPUT, "%s: is UTF-16 text; save it as UTF-8", name);
        return NULL;
    }
    json_error_t failure;
    json_t *root = json_loadb(start, size, flags, &failure);
    if (!root) {
        const bool is_at_end = (size_t)failure.position >= strnlen(start, size);
        error_format(error, STATUS_BAD_INPUT, "is not valid JSON: %s%s", failure.text,
                     is_at_end ? "; is the file cut off?" : "");
        error_locate(error, (Place){name, failure.line});
    }
    return root;
}

json_t *json_file_parse(const char *name, const char *text, size_t size, Error *error) {
    return text_parse(name, text, size, JSON_REJECT_DUPLICATES, error);
}

/* The code unit of a \u escape, or -1 for anything else. */
static long escaped_unit(const char *text) {
    char digits[ESCAPE_SIZE - 1] = "";
    for (int i = 0; i < ESCAPE_SIZE; i++) {
        if (i < 2 ? text[i] != "\\u"[i] : !isxdigit((unsigned char)text[i])) {
            return -1;
        }
    }
    return strtol(memcpy(digits, text + 2, sizeof digits - 1), NULL, 16);
}

/* Starts after the opening quote, and returns the place after the closing one. */
static char *string_mend(char *at) {
    while (*at && *at != '"') {
        const long unit = escaped_unit(at);
        if ((unit & ~0x3ff) == 0xd800 && (escaped_unit(at + ESCAPE_SIZE) & ~0x3ff) == 0xdc00) {
            at += (size_t)2 * ESCAPE_SIZE;
        } else if (unit == 0 || (unit & ~0x7ff) == 0xd800) {
            at = mempcpy(at, "\\ufffd", ESCAPE_SIZE);
        } else if (utf8_length(at) == 0) {
            *at++ = '?';
        } else {
            at += *at == '\\' && at[1] ? 2 : utf8_length(at);
        }
    }
    return at + (*at == '"');
}

/* Starts at a digit. No number that overflows is shorter than its stand-in. */
static char *number_mend(char *at) {
    static const char LARGEST[] = "1e308";
    const size_t length = strspn(at, "0123456789+-.eE");
    json_error_t failure;
    json_t *number = json_loadb(at, length, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &failure);
    if (!number && json_error_code(&failure) == json_error_numeric_overflow) {
        memcpy(memset(at, ' ', length), LARGEST, sizeof LARGEST - 1);
    }
    json_decref(number);
    return at + length;
}

/* In place, so that errors keep their lines. */
static void text_mend(char *at) {
    char *too_deep = NULL;
    for (long depth = 0; *at;) {
        if (*at == '"' || isdigit((unsigned char)*at)) {
            at = *at == '"' ? string_mend(at + 1) : number_mend(at);
            continue;
        }
        if ((*at == '[' || *at == '{') && depth++ == DEEPEST_NESTING) {
            too_deep = at;
        } else if ((*at == ']' || *at == '}') && --depth == DEEPEST_NESTING && too_deep) {
            memset(too_deep, ' ', (size_t)(at - too_deep));
            *at = '0';
        }
        at++;
    }
}

json_t *json_file_parse_foreign(const char *name, const char *text, size_t size, Error *error) {
    json_t *root = text_parse(name, text, size, JSON_DECODE_INT_AS_REAL, error);
    char *mended = root ? NULL : memory_zeroed(size + 1, 1, error);
    if (mended) {
        text_mend(memcpy(mended, text, size));
        root = text_parse(name, mended, size, JSON_DECODE_INT_AS_REAL, error);
    }
    free(mended);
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
