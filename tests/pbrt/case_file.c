#include "case_file.h"

#include <string.h>

#include "base/input_file.h"
#include "base/path.h"

int line_number(const char *text, const char *at) {
    int line = 1;
    for (; text < at; text++) {
        line += *text == '\n';
    }
    return line;
}

static bool add_case(const char *path, const char *text, const char *start, const char *end,
                     Cases *cases, Error *error) {
    const int padding = line_number(text, start) - 1;
    const char *title = start + strlen("## ");
    const Case entry = {
        string_format(error, "%s: %.*s", path_name(path), (int)strcspn(title, "\n"), title),
        string_format(error, "%*s%.*s", padding, "", (int)(end - start), start)};
    if (!entry.title || !entry.text || !array_push(cases, entry, error)) {
        free(entry.title);
        free(entry.text);
        return false;
    }
    memset(entry.text, '\n', padding);
    return true;
}

bool cases_read(const char *path, Cases *cases, Error *error) {
    Bytes bytes = {0};
    bool ok = input_file_read(path, &bytes, error);
    for (const char *start = ok ? strstr(bytes.data, "\n## ") : NULL; ok && start;) {
        const char *next = strstr(start + 1, "\n## ");
        ok = add_case(path, bytes.data, start + 1, next ? next - 1 : bytes.data + bytes.size - 1,
                      cases, error);
        start = next;
    }
    free(bytes.data);
    return ok;
}

void cases_free(Cases *cases) {
    for (size_t i = 0; i < cases->count; i++) {
        free(cases->items[i].title);
        free(cases->items[i].text);
    }
    array_free(cases);
}
