#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_format(Error *error, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    error->field[0] = '\0';
    error->out_of_memory = false;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_locate(Error *error, Place place) {
    const Error cause = *error;
    if (place.line > 0) {
        error_format(error, cause.status, "%s:%d: %s", place.file, place.line, cause.message);
    } else {
        error_format(error, cause.status, "%s: %s", place.file, cause.message);
    }
    error_name_field(error, cause.field);
    error->out_of_memory = cause.out_of_memory;
}

void error_name_field(Error *error, const char *field) {
    (void)snprintf(error->field, sizeof error->field, "%s", field);
}
