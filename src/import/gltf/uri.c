/* Data URIs (RFC 2397) in base 64 (RFC 4648), and relative references (RFC 3986). */
#include <ctype.h>
#include <strings.h>
#include <unistd.h>

#include "base/path.h"
#include "import/gltf/data.h"

#define DATA_SCHEME "data:"
#define FILE_SCHEME "file://"
#define BASE64_MARK ";base64,"

bool uri_is_data(const char *uri) {
    return strncasecmp(uri, DATA_SCHEME, strlen(DATA_SCHEME)) == 0;
}

/* `bytes` has room for three quarters of `text`. */
static bool base64_decode(const char *text, Bytes *bytes) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t successors[UINT8_MAX + 1] = {0}; /* One more than a digit's value. */
    for (uint8_t i = 0; DIGITS[i]; i++) {
        successors[(uint8_t)DIGITS[i]] = i + 1;
    }
    char *end = bytes->data;
    uint32_t bits = 0;
    int bit_count = 0;
    for (; successors[(uint8_t)*text]; text++) {
        bits = bits << 6 | (successors[(uint8_t)*text] - 1U);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            *end++ = (char)(bits >> bit_count);
        }
    }
    bytes->size = (size_t)(end - bytes->data);
    return text[strspn(text, "=")] == '\0';
}

bool uri_decode_data(Item owner, const char *uri, Bytes *bytes) {
    const char *mark = strstr(uri, BASE64_MARK);
    if (!mark) {
        return item_fail(owner, "its data URI must be in base 64");
    }
    const char *text = mark + strlen(BASE64_MARK);
    *bytes = (Bytes){reader_allocate(owner.reader, strlen(text) / 4 + 1, 3), 0};
    if (bytes->data && !base64_decode(text, bytes)) {
        free(bytes->data);
        *bytes = (Bytes){0};
        item_report(owner, "its data URI is not valid base 64");
    }
    return bytes->data != NULL;
}

/* A percent sign that starts no escape stands for itself, and a backslash for a slash. */
static void percent_decode(const char *uri, char *name) {
    while (*uri) {
        if (uri[0] == '%' && isxdigit((uint8_t)uri[1]) && isxdigit((uint8_t)uri[2])) {
            const char digits[] = {uri[1], uri[2], '\0'};
            *name = (char)strtol(digits, NULL, 16);
            uri += 3;
        } else {
            *name = *uri++;
        }
        if (*name == '\\') {
            *name = '/';
        }
        name++;
    }
}

/* One that is nowhere keeps its path, so that reading it gives the cause. Exporters that escape
 * nothing write a file called "a%20b" as it is, so `uri` is the last name tried. */
static char *named_file_locate(GltfReader *reader, const char *name, const char *uri) {
    char *path = path_beside(reader->path, name, reader->error);
    Error cause;
    uint32_t copy = NO_INDEX;
    if (!path || (input_log_allows(reader->inputs, path, &cause) && access(path, F_OK) == 0)) {
        return path;
    }
    const bool has_searched =
        asset_find(&reader->finder, word_of(name), &copy, &cause) &&
        (copy != NO_INDEX || asset_find(&reader->finder, word_of(uri), &copy, &cause));
    if (has_searched ? copy == NO_INDEX : cause.status == STATUS_BAD_INPUT) {
        return path;
    }
    free(path);
    if (!has_searched) {
        *reader->error = cause;
        return NULL;
    }
    return string_format(reader->error, "%s", reader->finder.paths.items[copy]);
}

char *uri_path(Item owner, const char *uri) {
    GltfReader *reader = owner.reader;
    if (strncasecmp(uri, FILE_SCHEME, strlen(FILE_SCHEME)) == 0) {
        uri += strlen(FILE_SCHEME);
    }
    if (strstr(uri, "://")) {
        item_report(owner, "\"%s\" is not fetched; save it beside the model and give its name",
                    uri);
        return NULL;
    }
    char *name = reader_allocate(reader, strlen(uri) + 1, 1);
    if (!name) {
        return NULL;
    }
    percent_decode(uri, name);
    char *path = named_file_locate(reader, name, uri);
    free(name);
    reader_check(reader, path != NULL);
    return path;
}
