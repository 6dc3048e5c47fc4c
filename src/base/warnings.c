#include "base/warnings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool warnings_append(Warnings *warnings, Place place, const char *message, Error *error) {
    const Warning warning = {
        .place = place.line > 0 ? string_format(error, "%s:%d", place.file, place.line)
                                : string_format(error, "%s", place.file),
        .message = string_format(error, "%s", message),
        .count = 1,
    };
    if (warning.place && warning.message && array_push(&warnings->list, warning, error)) {
        return true;
    }
    free(warning.place);
    free(warning.message);
    return false;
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
    for (size_t i = 0; i < warnings->list.count; i++) {
        if (strcmp(warnings->list.items[i].message, message) == 0) {
            warnings->list.items[i].count++;
            return true;
        }
    }
    return warnings_append(warnings, place, message, error);
}

void warnings_print(const Warnings *warnings) {
    for (size_t i = 0; i < warnings->list.count; i++) {
        const Warning *warning = &warnings->list.items[i];
        fprintf(stderr, "%s: warning: %s", warning->place, warning->message);
        if (warning->count > 1) {
            fprintf(stderr, " (%zu times)", warning->count);
        }
        fputc('\n', stderr);
    }
}

void warnings_free(Warnings *warnings) {
    for (size_t i = 0; i < warnings->list.count; i++) {
        free(warnings->list.items[i].place);
        free(warnings->list.items[i].message);
    }
    array_free(&warnings->list);
}
