#include "base/warnings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool warnings_append(Warnings *warnings, Place place, const char *message, Error *error) {
    char *where = place.line > 0 ? string_format(error, "%s:%d", place.file, place.line)
                                 : string_format(error, "%s", place.file);
    uint32_t kind = 0;
    if (!where || !array_reserve(&warnings->list, warnings->list.count + 1, error) ||
        !name_table_add(&warnings->messages, message, strlen(message), &kind, error)) {
        free(where);
        return false;
    }
    warnings->list.items[warnings->list.count++] =
        (Warning){where, warnings->messages.names.items[kind], 1};
    return true;
}

bool warnings_add(Warnings *warnings, Place place, Error *error, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (warnings->strict) {
        (void)error_in_field(error, "strict", "%s (refused, as loading is strict)", message);
        return error_wrap(error, place);
    }
    uint32_t kind = 0;
    if (name_table_find(&warnings->messages, message, strlen(message), &kind)) {
        warnings->list.items[kind].count++;
        return true;
    }
    return warnings_append(warnings, place, message, error);
}

void warnings_free(Warnings *warnings) {
    for (size_t i = 0; i < warnings->list.count; i++) {
        free(warnings->list.items[i].place);
    }
    array_free(&warnings->list);
    name_table_free(&warnings->messages);
}
